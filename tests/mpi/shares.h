/* Weft's objects on several ranks. Every rank builds the same whole reference, from the same seed,
 * and hands over its share. The objects last as long as the case. */
#pragma once

#include "objects.h"
#include "solving.h"
#include "team.h"

/* How rows are divided among ranks. A lone rank holds them all in every split. */
typedef enum { EVEN, UNEVEN, FIRST_EMPTY, MIDDLE_EMPTY, LAST_EMPTY, ALL_ON_LAST } split;
enum { SPLIT_COUNT = ALL_ON_LAST + 1 };
extern const char *const split_names[SPLIT_COUNT];

typedef struct {
    int64_t first, count;
} share;

share share_of_rank(int rank, int ranks, split kind, int64_t total);
share own_share(const team *group, split kind, int64_t total);

/* CSR holds this rank's rows. COO holds entries of all rows, dealt out like cards. */
weft_arrays share_arrays(const team *group, const reference *a, split kind, array_form form);
weft_matrix *share_matrix_from(const team *group, const reference *a, split kind, array_form form);
weft_matrix *share_matrix(const team *group, const reference *a, split kind);

/* `values` are those of all ranks, or NULL for zeros. */
weft_vector *share_vector(const team *group, const scalar_type *type, share own,
                          const number *values);

/* Fails unless `matrix` is `a` in its figures, its entries and its products. Returns the rows that
 * this rank holds. */
share expect_shared_matrix(const team *group, weft_matrix *matrix, const reference *a);

/* Fails unless the solve converges, with a true verdict that is the same on all ranks. The outcome
 * holds the whole of x. */
solve_outcome expect_solved_together(const team *group, split kind, solve_request request);

/* Runs `check` on each type, as a case of its own. */
void for_each_type_together(const team *group, void (*check)(const team *, const scalar_type *));

/* Fails unless the team still solves a small system. */
void expect_usable(const team *group);
