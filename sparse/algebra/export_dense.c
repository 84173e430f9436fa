/* The dense formats. A *line* is a row or a column, whichever the format keeps together. */
#include "export.h"

typedef struct {
    bool by_rows;
    wf_extent lines, length;
    int64_t leading; /* the caller's distance between lines */
} dense_shape;

static dense_shape shape_of(const weft_matrix *matrix, const weft_export *to)
{
    weft_context *context = matrix->context;
    const bool by_rows = to->format == WEFT_DENSE_BY_ROWS;
    const wf_extent cols = wf_each(context, matrix->cols.size);
    const int64_t least = by_rows ? matrix->cols.size : matrix->rows.local;
    const int64_t lines = by_rows ? matrix->rows.local : matrix->cols.size;
    const int64_t leading = to->leading ? to->leading : least;
    const int64_t most = INT64_MAX / wf_size_of(matrix->type) / (lines + 1);
    if (leading < least || leading > most)
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                WF_EXPORT ": leading is %lld, but must be from %lld to %lld", (long long)leading,
                (long long)least, (long long)most);
    return (dense_shape){by_rows, by_rows ? matrix->rows.count : cols,
                         by_rows ? cols : matrix->rows.count, leading};
}

static void write_lines(const weft_matrix *matrix, const dense_shape *shape,
                        const wf_extent *stride, wf_array *value)
{
    weft_context *context = matrix->context;
    const wf_extent values = wf_times(context, &shape->lines, &shape->length);
    const int words = wf_words_of(matrix->type);
    WF_RECORD(context->now, clear_lines, WF_INDEX, &values, .length = &shape->length,
              .stride = stride, .words = words, .value = value);
    WF_RECORD(context->now, export_dense, WF_INDEX, &matrix->entries, WF_ROWS_OF(matrix),
              WF_COLUMNS_OF(matrix), .by_rows = shape->by_rows, .stride = stride, .words = words,
              .given = matrix->value, .value = value);
}

/* Copies a lane's lines, which have no gaps between them, to the caller's. */
static void copy_lines(weft_context *context, const dense_shape *shape, const wf_array *packed,
                       int lane, char *to)
{
    const int64_t lines = shape->lines.of[lane], length = shape->length.of[lane];
    const int64_t together = length == shape->leading ? lines : 1;
    wf_extent first = {{0}}, count = {{0}};
    count.of[lane] = together * length;
    for (int64_t line = 0; line < lines && length > 0 && !wf_failed(context); line += together) {
        first.of[lane] = line * length;
        wf_array *view = wf_array_view(packed, &first);
        wf_array_read_all(context, view, &count,
                          to + line * shape->leading * wf_array_element_size(packed));
        wf_array_destroy(view);
    }
}

void wf_export_dense(const weft_matrix *matrix, const weft_export *to)
{
    weft_context *context = matrix->context;
    const int64_t size = wf_size_of(matrix->type);
    const dense_shape shape = shape_of(matrix, to);
    if (!wf_agree(context) || !to->value || matrix->rows.local == 0 || matrix->cols.size == 0)
        return;
    if (wf_exports_in_place(context, to)) {
        const wf_extent stride = wf_each(context, shape.leading);
        const wf_extent span =
            wf_each(context, (shape.lines.of[0] - 1) * shape.leading + shape.length.of[0]);
        const wf_target target = wf_target_open(context, to, to->value, &span, size);
        write_lines(matrix, &shape, &stride, target.array);
        wf_target_close(&target);
        return;
    }
    const wf_extent values = wf_times(context, &shape.lines, &shape.length);
    const wf_extent first_row = wf_end_to_end(context, &matrix->rows.count);
    wf_array *packed = wf_array_create(context, &values, size);
    write_lines(matrix, &shape, &shape.length, packed);
    FOR_LANES (lane, context)
        copy_lines(context, &shape, packed, lane,
                   (char *)to->value +
                       first_row.of[lane] * (shape.by_rows ? shape.leading : 1) * size);
    wf_array_destroy(packed);
}
