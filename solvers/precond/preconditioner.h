/* A preconditioner M, for `factor` times a matrix, in the type that the methods iterate in. */
#pragma once

#include "product.h"

typedef struct wf_preconditioner wf_preconditioner;

/* All are collective. */
typedef struct {
    size_t size; /* of `self`, which starts zeroed */

    /* Both return false if the values do not allow it. A refresh is for new values, and keeps all
     * that depends on the pattern. */
    bool (*create)(wf_preconditioner *pc);
    bool (*refresh)(wf_preconditioner *pc);
    void (*destroy)(wf_preconditioner *pc);

    /* z = factor M^-1 r */
    void (*apply)(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                  wf_array *z);

    /* Optional: the methods' product. A kind that eliminates some rows exactly has all three. The
     * methods then iterate on the other rows, whose right-hand side `reduce` gives and whose
     * solution `expand` completes. */
    void (*multiply)(const wf_preconditioner *pc, wf_graph *graph, wf_product product);
    void (*reduce)(const wf_preconditioner *pc, wf_graph *graph, double factor, const wf_array *r,
                   wf_array *reduced);
    void (*expand)(const wf_preconditioner *pc, wf_graph *graph, const wf_array *reduced,
                   wf_array *u);
} wf_preconditioner_kind;

struct wf_preconditioner {
    const wf_preconditioner_kind *kind;
    void *self;
    const char *name;
    weft_matrix *matrix;
    const wf_options *options;
    weft_type type, vector_type; /* that it stores, and that `apply` takes */
    int exponent;
    double factor; /* 2^-exponent, which brings the matrix near 1 */

    /* For the methods. They apply a diagonal M^-1 in their own kernels, and a uniform one, which
     * changes no iterate, not at all. */
    const wf_layout *rows;
    const wf_array *diagonal;
    bool is_uniform, is_unsymmetric;
    int64_t layout_version; /* when a refresh changes it, graphs must be recorded again */

    /* Set by a kind that applies products in the matrix's own storage, and so cannot be kept past
     * a change of its `storage_version`. */
    bool uses_storage;
    int64_t storage_version;

    /* For the report. */
    const char *ordering;
    int block_size, levels;
    double shift;

    /* For a refusal: what it needs of the values, or NULL for pivots, and where they lack it. */
    const char *need;
    int64_t bad_row;
};

/* Makes `pc` of this kind. It leaves `pc` as it was, but for `bad_row`, unless it succeeds. */
bool wf_try_kind(wf_preconditioner *pc, const wf_preconditioner_kind *kind);

/* A value of the option pc, and how to make it. A family lists its own, and ends with no name. */
typedef struct {
    const char *name;
    bool (*make)(wf_preconditioner *pc);
} wf_named_preconditioner;

#define WF_FAMILIES(X)                                                                             \
    X(diagonal)                                                                                    \
    X(block_jacobi) X(chebyshev) X(neumann) X(incomplete) X(inverse) X(sainv) X(multigrid)

#define WF_DECLARE_FAMILY(name) extern const wf_named_preconditioner wf_##name##_family[];
WF_FAMILIES(WF_DECLARE_FAMILY)

extern const wf_preconditioner_kind wf_red_black, wf_gathered;

/* A value of the option pc, as a static string of that word alone. */
const char *wf_preconditioner_name(const char *choice);

/* `choice` is a value of the option pc. If the values do not allow that, it returns NULL, and fails
 * only in the matrix's own type. The matrix and the options must outlive it. `users_row`, unless
 * NULL, has for messages the user's number for each of this rank's rows. */
wf_preconditioner *wf_preconditioner_create(weft_matrix *matrix, const int64_t *users_row,
                                            const wf_options *options, const char *choice,
                                            weft_type type);

/* The same, but values that do not allow it are no failure, and set `bad_row`. */
wf_preconditioner *wf_preconditioner_try(weft_matrix *matrix, const wf_options *options,
                                         const char *choice, weft_type type, int64_t *bad_row);

/* Whether it can serve the matrix's new values as it is. */
bool wf_preconditioner_can_stay(const wf_preconditioner *pc);

/* Returns false if the new values need a new preconditioner. */
bool wf_preconditioner_refresh(wf_preconditioner *pc);
void wf_preconditioner_destroy(wf_preconditioner *pc);

static inline double wf_fill_limit(const wf_options *options)
{
    return options->fill < 0 ? 5 : options->fill;
}

/* The e for which size / 2^e is near 1, as far as 2^e and 2^-e are normal numbers of the type. */
int wf_exponent_of(double size, weft_type type);
