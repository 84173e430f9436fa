/* What matters to a solver in a matrix, from one pass over all its entries. */
#pragma once

#include <weft/weft.h>

enum { PICTURE_SIZE = 128 };

typedef enum {
    STORED_ZEROS,
    ZERO_ROWS,
    ZERO_DIAGONAL,
    NEGATIVE_DIAGONAL, /* in its real part */
    DOMINANT_ROWS,     /* whose diagonal entry is at least the sum of the rest, in magnitude, */
    STRICT_ROWS,       /* or more */
    ZERO_SUM_ROWS,
    COUPLED_ROWS,    /* with entries on and off the diagonal, */
    OPPOSING_WEIGHT, /* and the sum of the shares of the latter that have the other sign */
    TOTAL_COUNT
} survey_total;

typedef enum {
    ROW_LENGTH,
    OFFSET, /* column - row */
    DIAGONAL,
    ROW_SCALE, /* the largest magnitude, of a row that has any */
    FIRST_ZERO_ROW,
    RANGE_COUNT
} survey_range;

typedef struct {
    weft_matrix_info info;
    double total[TOTAL_COUNT];
    double least[RANGE_COUNT], most[RANGE_COUNT]; /* NaN if nothing was seen */
    int64_t zero_cols, first_zero_col;
    int node_size; /* of the full blocks that the pattern consists of, up to 8 */

    int side;                                    /* of the part of `picture` that is used */
    double picture[PICTURE_SIZE * PICTURE_SIZE]; /* entries in each square, by rows */
} cli_survey;

/* Collective. For free(); NULL after a complaint. The last two are as for host_rows_fetch. */
cli_survey *survey_matrix(weft_matrix *matrix, const char *name, bool is_needed);
