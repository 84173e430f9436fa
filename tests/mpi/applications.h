/* Series of calls that between them reach every part of the library, to be run with faults. */
#pragma once

#include "faults.h"

/* With the variant as its options, a solver solves, takes new values and solves again. */
void solve_on_seven_points(const team *group, const application *self);
void solve_on_27_points(const team *group, const application *self);
void solve_on_large_grid(const team *group, const application *self);
void solve_irregular(const team *group, const application *self);
void solve_with_zero_pivots(const team *group, const application *self);
void solve_truss(const team *group, const application *self); /* with its coordinates */

/* The variant is the options of the context, or of the solver. */
void create_context(const team *group, const application *self);
void solve_with_ready_solver(const team *group, const application *self);
void solve_with_hooks(const team *group, const application *self);
void solve_in_callers_memory(const team *group, const application *self);
void solve_without_waiting(const team *group, const application *self);

/* The variant is the name of a file, or of a matrix of the gallery. */
void write_and_read(const team *group, const application *self);
void generate_matrix(const team *group, const application *self);

void multiply_matrices(const team *group, const application *self);
void rearrange_matrices(const team *group, const application *self);
void use_dense_operands(const team *group, const application *self);
