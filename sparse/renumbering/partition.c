#include "partition.h"

#include "assembly.h"
#include "host_sort.h"
#include "partitioner.h"
#include "parts.h"

#include <stdlib.h>

/* The copy's rows on this rank, as sorted CSR. */
typedef struct {
    int64_t *start, *column;
    int64_t *source; /* of each entry, among the original's */
} copied_rows;

bool wf_partition_fits(const weft_matrix *matrix)
{
    const int64_t rows = matrix->rows.size, entries = matrix->all_entries;
    return rows < INT32_MAX && 2 * entries <= wf_partitioner_limit() &&
           entries + WF_ROW_WEIGHT * rows <= wf_partitioner_limit();
}

static void renumber_columns(weft_context *context, wf_host_rows *rows, const int32_t *order)
{
    const wf_pattern *pattern = &rows->pattern;
    int32_t *number = wf_allocate(&context->failure, pattern->rows, sizeof *number);
    for (int64_t i = 0; number && i < pattern->rows; i++)
        number[order[i]] = (int32_t)(rows->directory[context->rank] + i);
    wf_look_up(context, rows->directory, number, pattern->column, pattern->start[pattern->rows]);
    free(number);
}

/* Appends row `from` as row `to`. A key is a column above its place in the row. */
static void copy_row(const wf_host_rows *rows, int64_t from, const copied_rows *copy, int64_t to,
                     uint64_t *key)
{
    const int64_t *start = rows->pattern.start + from, length = start[1] - start[0];
    const int64_t first_entry = rows->origin[from].first_entry;
    const int32_t *column = rows->pattern.column + *start;
    for (int64_t k = 0; k < length; k++)
        key[k] = (uint64_t)column[k] << 32 | (uint32_t)k;
    wf_sort_keys(key, length);
    for (int64_t k = 0; k < length; k++) {
        copy->column[copy->start[to] + k] = (int64_t)(key[k] >> 32);
        copy->source[copy->start[to] + k] = first_entry + (int64_t)(key[k] & UINT32_MAX);
    }
    copy->start[to + 1] = copy->start[to] + length;
}

static copied_rows copy_rows(const weft_matrix *matrix, const wf_host_rows *rows,
                             const int32_t *order)
{
    weft_context *context = matrix->context;
    wf_failure *failure = &context->failure;
    const int64_t count = rows->pattern.rows, entries = rows->pattern.start[count];
    const copied_rows copy = {wf_allocate(failure, count + 1, sizeof *copy.start),
                              wf_allocate(failure, entries, sizeof *copy.column),
                              wf_allocate(failure, entries, sizeof *copy.source)};
    uint64_t *key = wf_allocate(failure, matrix->longest_row, sizeof *key);
    for (int64_t i = 0; i < count && !wf_failed(context); i++) {
        wf_prefetch_rows(&rows->pattern, order, i, count);
        copy_row(rows, order[i], &copy, i, key);
    }
    free(key);
    return copy;
}

/* The lanes' pieces of the copy's pattern, in the form that assembly takes. */
static wf_given upload_pattern(const weft_matrix *copy, const copied_rows *rows)
{
    weft_context *context = copy->context;
    wf_given given = {.form = {true, 0}, .rows = copy->rows.count};
    const void *start[WF_MAX_LANES], *column[WF_MAX_LANES];
    FOR_LANES (lane, context) {
        const int64_t *own = rows->start + (copy->rows.first.of[lane] - copy->rows.first.of[0]);
        given.origin.of[lane] = own[0];
        given.entries.of[lane] = own[given.rows.of[lane]] - own[0];
        start[lane] = own;
        column[lane] = rows->column + own[0];
    }
    const wf_extent starts = wf_plus(context, &given.rows, 1);
    given.row = wf_array_borrow(context, &starts, sizeof *rows->start, start, WEFT_HOST);
    given.column =
        wf_array_borrow(context, &given.entries, sizeof *rows->column, column, WEFT_HOST);
    return given;
}

static void fill_copy(const weft_matrix *matrix, const wf_host_rows *rows, const int32_t *order,
                      wf_partition *partition)
{
    weft_context *context = matrix->context;
    const wf_layout entries = wf_layout_of(matrix->context, &matrix->entries);
    const copied_rows copied = copy_rows(matrix, rows, order);
    if (!wf_failed(context)) {
        wf_given given = upload_pattern(partition->matrix, &copied);
        partition->values =
            wf_shuffle_create(context, &entries, &given.entries, copied.source, matrix->type);
        given.value = wf_array_create(context, &given.entries, wf_size_of(matrix->type));
        wf_record_shuffle(context->now, partition->values, matrix->value, given.value);
        wf_assemble_rows(partition->matrix, &given);
    }
    free(copied.start);
    free(copied.column);
    free(copied.source);
}

static wf_shuffle *plan_move(const weft_matrix *from, const weft_matrix *to, const int32_t *row)
{
    weft_context *context = from->context;
    int64_t *source = wf_allocate(&context->failure, to->rows.local, sizeof *source);
    for (int64_t i = 0; row && source && i < to->rows.local; i++)
        source[i] = row[i];
    wf_shuffle *move = wf_shuffle_create(context, &from->rows, &to->rows.count, source, to->type);
    free(source);
    return move;
}

static void plan_moves(const weft_matrix *matrix, const wf_host_rows *rows, const int32_t *order,
                       wf_partition *partition)
{
    weft_context *context = matrix->context;
    const wf_layout *layout = &partition->matrix->rows;
    int64_t *directory = wf_directory_create(context, matrix->rows.local);
    int32_t *old = wf_allocate(&context->failure, layout->local, sizeof *old);
    partition->row = wf_allocate(&context->failure, layout->local, sizeof *partition->row);
    for (int64_t i = 0; old && partition->row && i < layout->local; i++)
        partition->row[i] = old[i] = rows->origin[order[i]].row;
    int32_t *number = wf_invert(context, directory, old, layout->first.of[0], layout->local);
    partition->in = plan_move(matrix, partition->matrix, old);
    partition->out = plan_move(partition->matrix, matrix, number);
    free(number);
    free(old);
    free(directory);
}

/* The rows are on their ranks already. */
static wf_partition split_and_copy(const weft_matrix *matrix, wf_host_rows *rows)
{
    weft_context *context = matrix->context;
    wf_extent first;
    int32_t *order = wf_deal_to_lanes(matrix, rows, &first);
    weft_matrix *copy =
        wf_matrix_create(context, matrix->type, rows->pattern.rows, matrix->cols.size);
    wf_partition partition = {.matrix = copy};
    if (copy) {
        copy->rows = copy->cols = wf_layout_resplit(context, &copy->rows, &first);
        renumber_columns(context, rows, order);
        fill_copy(matrix, rows, order, &partition);
        plan_moves(matrix, rows, order, &partition);
    }
    free(order);
    return partition;
}

int64_t wf_all_ghosts(const weft_matrix *matrix)
{
    return wf_ranks_sum(matrix->context, wf_total(matrix->context, &matrix->ghosts));
}

static int64_t most_work_of_a_lane(const weft_matrix *matrix)
{
    int64_t most = 0;
    FOR_LANES (lane, matrix->context) {
        const int64_t work = matrix->entries.of[lane] + WF_ROW_WEIGHT * matrix->rows.count.of[lane];
        most = work > most ? work : most;
    }
    return wf_ranks_max(matrix->context, most);
}

/* Whether a measure of the copy is over a quarter smaller. */
static bool shrinks(int64_t (*measure)(const weft_matrix *), const weft_matrix *matrix,
                    const weft_matrix *copy)
{
    const int64_t before = measure(matrix), after = measure(copy);
    return 4 * after < 3 * before;
}

static bool is_better(const weft_matrix *matrix, const weft_matrix *copy)
{
    return (matrix->context->ranks == 1 && matrix->context->lanes == 1) ||
           shrinks(wf_all_ghosts, matrix, copy) || shrinks(most_work_of_a_lane, matrix, copy);
}

wf_partition wf_partition_create(weft_matrix *matrix)
{
    weft_context *context = matrix->context;
    if (!wf_partition_fits(matrix))
        wf_fail(&context->failure, WEFT_BAD_ARGUMENT,
                "a matrix of %lld rows and %lld entries is more than Scotch's integers can count: "
                "use partition=given",
                (long long)matrix->rows.size, (long long)matrix->all_entries);
    if (wf_failed(context) || matrix->all_entries == 0)
        return (wf_partition){0};

    wf_host_rows rows = wf_host_rows_of(matrix);
    if (context->ranks > 1)
        wf_deal_to_ranks(context, &rows);
    wf_partition partition = split_and_copy(matrix, &rows);
    wf_host_rows_destroy(&rows);
    if (!wf_agree(context) || !is_better(matrix, partition.matrix))
        wf_partition_destroy(&partition);
    return partition;
}

void wf_partition_destroy(wf_partition *partition)
{
    wf_shuffle_destroy(partition->values);
    free(partition->row);
    wf_shuffle_destroy(partition->in);
    wf_shuffle_destroy(partition->out);
    weft_matrix_destroy(partition->matrix);
    *partition = (wf_partition){0};
}
