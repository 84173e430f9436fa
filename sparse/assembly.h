/* From entries as a caller gives them to a matrix's own CSR. */
#pragma once

#include "matrix.h"
#include "ordering.h"

/* Entries in the lanes' memory, with global columns. */
typedef struct {
    wf_index_form form;
    wf_extent rows, entries;
    wf_extent origin; /* CSR: the row start at which a lane's entries begin */
    wf_array *row, *column, *value;
    const weft_arrays *pending; /* for each lane, if `column` and `value` are yet to be uploaded */
} wf_given;

void wf_given_destroy(wf_given *given);

/* The least memory that a lane needs to assemble such arrays, which are not read. */
double wf_bytes_to_assemble(const weft_context *context, const weft_arrays *piece, bool is_csr);

/* Puts `piece[lane]`, for each lane, within that lane's reach. The entries of CSR may be left
 * for wf_assemble_rows to upload, so the pieces must last until then. */
wf_given wf_given_borrow(weft_context *context, const weft_arrays *piece, bool is_csr);

/* Checks the given rows, which follow the matrix's layout, and makes them the matrix's. Destroys
 * `given`. */
void wf_assemble_rows(weft_matrix *matrix, wf_given *given);

/* Collective. Gives the matrix a pattern that is known to be valid, and room for its values. It
 * takes over `start`, and `global`, the entries' columns (int64_t), which rise within each row. */
void wf_assemble_pattern(weft_matrix *matrix, const wf_extent *entries, wf_array *start,
                         wf_array *global);

/* The most entries in a row of this rank. */
int64_t wf_longest_row(weft_context *context, const wf_extent *rows, const wf_array *start);

/* Sorted CSR without duplicates, from the given values and the pairs that key them. Notes their
 * order in the matrix. */
wf_given wf_sort_entries(weft_matrix *matrix, const wf_given *given, wf_pairs *pairs);

/* Reads each lane's report, and fails with the first fault in them, if any. */
bool wf_read_reports(const weft_matrix *matrix, const wf_given *given, const wf_array *on_lanes,
                     wf_import_report *report);

/* Collective. The largest value in the reports that were read. */
double wf_largest_reported(weft_context *context, const wf_import_report *report);

/* Splits arrays over the lanes and assembles them. They are a file's: valid, on the host,
 * and for COO with 32-bit indices from 0. Their order is not kept. */
weft_matrix *wf_matrix_from_arrays(weft_context *context, const weft_arrays *arrays, bool is_csr);

/* Collective. A square matrix on `lanes`, from this rank's rows on the host, with global columns.
 */
weft_matrix *wf_matrix_from_rows(weft_context *context, weft_type type, const wf_layout *lanes,
                                 const int64_t *start, const int64_t *column, const void *value);
