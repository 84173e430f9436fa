/* Graphs, and the operators that solvers take. They last as long as the case. */
#pragma once

#include "numbers.h"

#include <weft/weft_graph.h>

weft_graph *begin_graph(weft_context *context);

typedef enum { AS_MATRIX, AS_GRAPH, AS_CALLBACK, OPERATOR_FORMS } operator_form;

/* The product with a square matrix. The graph takes several steps, the last of them a codelet. */
weft_operator operator_of(weft_context *context, const scalar_type *type, weft_matrix *matrix,
                          operator_form form);

weft_solver *make_operator_solver(weft_operator a, weft_matrix *pc_matrix, const char *options);

/* A codelet that copies its first vector to its second or, given a `table` in the lanes' kind of
 * memory, the values with the second's indices. */
typedef struct {
    size_t size; /* of a value */
    const char *table;
} copying;
extern const weft_codelet copying_codelet;
