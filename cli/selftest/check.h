/* One check of the self-test: a computation whose outcome every device should reproduce. */
#pragma once

#include "samples.h"

enum { TYPE_COUNT = WEFT_COMPLEX_FLOAT + 1, CHECK_TEXT_SIZE = 128 };

typedef enum { ASSEMBLY, PRODUCT, SOLVE, CHECK_KIND_COUNT } check_kind;

typedef struct {
    check_kind kind;
    sample_kind sample;
    weft_type type;
    sample_form form;              /* of an assembly */
    char options[CHECK_TEXT_SIZE]; /* of a solve */
} check;

typedef struct {
    int64_t count;
    weft_complex *values;  /* for free(): the CSR arrays of an assembly, else the vector computed */
    weft_matrix_info info; /* of an assembly */
    weft_result result;    /* of a solve */
} check_outcome;

/* A context under test, with the matrices that its products and solves share. */
typedef struct {
    weft_context *context;
    weft_matrix *matrices[SAMPLE_COUNT][TYPE_COUNT];
} check_rig;

/* Destroys the matrices, but not the context. */
void check_rig_clear(check_rig *rig);

/* These return NULL if all is well, else what is wrong, for free(). */
char *check_run(const check *c, check_rig *rig, check_outcome *outcome);
char *check_compare(const check *c, const check_outcome *outcome, const check_outcome *expected);

/* For free(). */
char *check_describe(const check *c);
