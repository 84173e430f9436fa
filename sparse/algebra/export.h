/* What the formats of weft_matrix_export share. Arguments are checked before they come here. */
#pragma once

#include "matrix.h"

#include <weft/weft_structure.h>

#define WF_EXPORT "weft_matrix_export"

static inline wf_index_form wf_export_form(const weft_export *to)
{
    return (wf_index_form){to->index_type == WEFT_INT64, to->index_base};
}

static inline int wf_words_of(weft_type type)
{
    return (int)(wf_size_of(type) / (int64_t)sizeof(uint32_t));
}

/* Whether kernels write straight to the caller's memory, as those of a lone lane can. */
bool wf_exports_in_place(const weft_context *context, const weft_export *to);

/* One of the caller's arrays, with the lanes' pieces end to end. */
typedef struct {
    weft_context *context;
    wf_extent count;
    wf_array *array; /* for kernels to write; NULL if the caller gave none */
    void *copy_to;   /* NULL if that is the caller's own */
} wf_target;

wf_target wf_target_open(weft_context *context, const weft_export *to, void *memory,
                         const wf_extent *count, int64_t size);
wf_target wf_target_open_indices(weft_context *context, const weft_export *to, void *memory,
                                 const wf_extent *count);
void wf_target_close(const wf_target *target);

/* Collective, so that a refusal writes nothing. Checks that the arrays of a compressed format or of
 * COO can take this rank's `entries`, of a matrix of `rows` x `cols`. */
bool wf_export_fits(weft_context *context, const weft_export *to, int64_t entries, int64_t rows,
                    int64_t cols);

/* Joins the lanes' starts into `to->row`. */
void wf_export_starts(weft_context *context, const weft_export *to, const wf_array *start,
                      const wf_extent *rows, const wf_extent *entries);

/* Collective. Returns this rank's count of blocks. */
int64_t wf_export_blocks(weft_matrix *matrix, const weft_export *to);
void wf_export_dense(const weft_matrix *matrix, const weft_export *to);
