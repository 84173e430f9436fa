/* Weft's objects, made from reference data. They last as long as the case. */
#pragma once

#include "reference.h"

/* How a matrix is handed over. All zero is CSR with 0-based 32-bit indices in host memory. */
typedef struct {
    bool is_coo;
    weft_index_type index_type;
    int index_base;
    weft_memory memory;
} array_form;

/* Entries keep their order: in COO wholly, in CSR within each row. */
weft_arrays make_arrays(const reference *a, array_form form);

weft_context *make_context(const char *options);
weft_matrix *make_matrix(weft_context *context, const reference *a);
weft_matrix *make_matrix_from(weft_context *context, const reference *a, array_form form);
weft_solver *make_solver(weft_matrix *matrix, const char *options);
weft_source *open_source(weft_context *context, const char *name);

/* Gives a matrix that was made elsewhere to the case. */
weft_matrix *adopt_matrix(weft_matrix *matrix);

/* `values` may be NULL, to leave the vector as it is created. */
weft_vector *make_vector(weft_context *context, const scalar_type *type, int64_t size,
                         const number *values);
number *read_vector(weft_vector *vector, const scalar_type *type, int64_t size);
number *read_vector_file(weft_context *context, const char *path, const scalar_type *type,
                         int64_t size);

weft_context_info context_info(const weft_context *context);
weft_matrix_info matrix_info(weft_matrix *matrix);

/* Fails unless the two arrays hold the same values. */
void expect_same(int64_t count, const number *got, const number *wanted);

/* Fails unless this rank's rows of `matrix` hold exactly the entries of `a`. */
void expect_entries(weft_matrix *matrix, const reference *a);

/* Fails unless `matrix` has the shape, the type, the entry count and the norm of `a`. */
void expect_figures(weft_matrix *matrix, const reference *a);

/* Fails unless `matrix` multiplies a random vector as `a` does. */
void expect_acts_as(weft_context *context, weft_matrix *matrix, const reference *a);
