/* A system that goes through the asynchronous calls. It lasts as long as the case. */
#pragma once

#include <weft/weft_async.h>

typedef struct {
    weft_matrix *matrix;
    weft_solver *solver;
    weft_result result;
    weft_request *creating, *setting_up, *solving;
} async_system;

async_system *empty_system(void);

/* Queues the matrix and its solver. The arrays must outlast the system. */
async_system *queue_system(weft_context *context, weft_arrays arrays, bool is_coo,
                           const char *options);
void queue_solve(weft_context *context, async_system *system, weft_vector *b, weft_vector *x);

/* Completes its requests, the last first, and fails unless all succeeded. */
void complete_system(async_system *system);

/* Fails unless two solves took the same course. */
void expect_same_result(weft_result got, weft_result wanted);
