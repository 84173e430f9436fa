/* The inputs of a command, opened once, and the matrices and vectors made from them. */
#pragma once

#include "report.h"
#include "request.h"

typedef struct {
    const char *name;
    weft_source *source; /* NULL where the input was not given */
    weft_source_info info;
} cli_input;

typedef struct {
    const cli_request *request;
    weft_context *context;
    cli_input matrix, rhs, x0, coordinates;
    weft_type type;
} cli_problem;

/* Whether a vector has a value for each row of its matrix, like A x, or for each column, like x. */
typedef enum { PER_ROW, PER_COLUMN } vector_shape;

/* Starts the context, reads the files and checks that their sizes agree. Call problem_close
 * whether or not it succeeds. */
bool problem_open(const cli_request *request, cli_problem *problem);
void problem_close(cli_problem *problem);

bool problem_is_square(const cli_problem *problem);

/* The caller destroys what these make, after a failure too. */
bool problem_make_matrix(const cli_problem *problem, weft_matrix **matrix);
bool problem_make_zeros(const cli_problem *problem, const weft_matrix *matrix, vector_shape shape,
                        weft_vector **vector);
bool problem_make_guess(const cli_problem *problem, const weft_matrix *matrix, weft_vector **x);

bool problem_load_vector(const cli_input *input, weft_vector *vector);

/* Makes b, and says in the report where it came from. */
bool problem_make_rhs(const cli_problem *problem, weft_matrix *matrix, weft_vector **b,
                      cli_report *report);
