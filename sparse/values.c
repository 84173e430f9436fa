/* New values on a matrix's pattern. They are checked before any is written, so that a refusal
 * changes nothing. */
#include "assembly.h"
#include "formats/storage.h"
#include "routing.h"

#include <stdlib.h>

wf_array *wf_matrix_begin_report(weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    const wf_extent words = wf_each(context, sizeof(wf_import_report) / sizeof(uint64_t));
    if (!matrix->report)
        matrix->report = wf_array_record(context, sizeof(wf_import_report));
    WF_RECORD(context->direct, clear, WF_INDEX, &words, .words = matrix->report);
    return matrix->report;
}

/* Collective. Unless a value is not finite, notes the largest as the matrix's. */
static bool admit(weft_matrix *matrix, const wf_entry_order *order, const wf_array *given)
{
    weft_context *context = matrix->context;
    WF_RECORD(context->direct, check_values, wf_variant_of(matrix->type), &matrix->entries,
              WF_ROWS_OF(matrix), .form = order->form, .origin = order->origin, .run = order->run,
              .given = given, .report = wf_matrix_begin_report(matrix));

    wf_import_report report[WF_MAX_LANES];
    wf_read_reports(matrix, &(wf_given){.rows = matrix->rows.count}, matrix->report, report);
    const double largest = wf_largest_reported(context, report);
    if (wf_failed(context))
        return false;
    matrix->largest_value = largest;
    matrix->is_unmeasured = false;
    return true;
}

static void follow_values(weft_matrix *matrix)
{
    matrix->version++;
    if (matrix->storage)
        wf_storage_refill(matrix);
}

void wf_matrix_measure(weft_matrix *matrix)
{
    if (matrix->is_unmeasured)
        admit(matrix, &(wf_entry_order){0}, matrix->value);
}

void wf_matrix_values_changed(weft_matrix *matrix)
{
    if (!matrix || !wf_agree(matrix->context))
        return;
    matrix->is_unmeasured = true;
    if (!matrix->derivation)
        wf_matrix_measure(matrix);
    if (!wf_failed(matrix->context))
        follow_values(matrix);
}

/* Puts each lane's stretch of the caller's values within its reach: in place, or in `staging`. */
static wf_array *reach(weft_matrix *matrix, const char *value, weft_memory memory)
{
    weft_context *context = matrix->context;
    const wf_entry_order *order = &matrix->order;
    const int64_t size = wf_size_of(matrix->type);
    const void *piece[WF_MAX_LANES] = {0};
    FOR_LANES (lane, context)
        piece[lane] = value ? value + order->first.of[lane] * size : NULL;
    if (wf_can_reach(context, memory))
        return wf_array_borrow(context, &order->count, size, piece, memory);

    if (!matrix->staging)
        matrix->staging = wf_array_create(context, &order->count, size);
    FOR_LANES (lane, context) {
        wf_extent of_lane = {{0}};
        of_lane.of[lane] = order->count.of[lane];
        wf_array_write_all(context, matrix->staging, &of_lane, piece[lane]);
    }
    return matrix->staging;
}

static void set_own_values(weft_matrix *matrix, const void *value, weft_memory memory)
{
    weft_context *context = matrix->context;
    const wf_entry_order *order = &matrix->order;
    wf_array *given = reach(matrix, value, memory);
    if (admit(matrix, order, given)) {
        WF_RECORD(context->direct, take_values, wf_variant_of(matrix->type), &matrix->entries,
                  .form = order->form, .origin = order->origin, .run = order->run, .given = given,
                  .value = matrix->value);
        follow_values(matrix);
    }
    wf_wait(context);
    if (given != matrix->staging)
        wf_array_destroy(given);
}

weft_status weft_matrix_set_values(weft_matrix *matrix, const void *value, weft_memory memory)
{
    if (!matrix)
        return wf_refuse("weft_matrix_set_values: matrix is NULL");
    weft_context *context = matrix->context;
    const wf_route *route = &matrix->order.route;
    wf_enter(context);
    if (!value && wf_entry_order_length(context, &matrix->order) > 0)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT, "weft_matrix_set_values: value is NULL");
    if (!wf_accept_memory(context, memory))
        return wf_finish_together(context);

    if (route->owner) {
        void *own = wf_route_values(matrix, value, memory);
        set_own_values(matrix, own, WEFT_HOST);
        free(own);
    } else {
        set_own_values(matrix, value, memory);
    }
    return wf_finish_together(context);
}
