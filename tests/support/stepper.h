/* A solver that is used again and again, as in a time loop. */
#pragma once

#include "reference.h"

typedef struct {
    weft_context *context;
    const reference *a;
    weft_matrix *matrix;
    weft_solver *solver;
    const number *b, *x; /* x is the last solution */
} stepper;

stepper make_stepper(weft_context *context, const reference *a, const char *options);

reference *hermitian_grid(const scalar_type *type, bool has_corners);

/* One lane takes all cases. Several cost more, and take a sample. */
bool is_sampled(const weft_context *context, int index);

weft_result step(stepper *s);

/* Sets the options, and fails unless the solve then converges. */
weft_result solved(stepper *s, const char *options);

/* A becomes D A D, for a D from 1/spread to spread. */
void change_values(stepper *s, double spread);
