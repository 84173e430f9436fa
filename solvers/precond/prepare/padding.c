#include "padding.h"

#include "fill.h"
#include "host_sort.h"
#include "parts.h"
#include "quota.h"

#include <stdlib.h>

/* About what an entry of B takes at the peak: here, in the matrix, its shuffle and its factors. */
enum { BYTES_PER_ENTRY = 56 };

typedef struct {
    wf_draft *draft;
    int64_t first_entry;
    wf_parts parts;
    int grain; /* the rows that a row of fill stands for */
    wf_fill fill[WF_MAX_LANES];
    wf_padded_rows rows;
} padding;

static wf_fill_rule rule_of(const padding *p)
{
    const wf_preparation *how = &p->draft->how;
    const int64_t memory = wf_memory_quota();
    const int64_t factors = 2 * (int64_t)p->parts.count;
    return (wf_fill_rule){.is_hermitian = how->is_hermitian,
                          .levels = how->levels,
                          .drop = how->drop,
                          .fill = how->fill,
                          .exchanges_rows = how->matches && how->block_size == 1,
                          .most_entries = memory / BYTES_PER_ENTRY / factors / p->grain / p->grain};
}

/* Puts a part's rows in the order of its pivots, and uses that order up. */
static void follow_pivots(int32_t *row_at, int64_t count, int32_t *order)
{
    for (int64_t i = 0; i < count; i++)
        order[i] = row_at[order[i]];
    for (int64_t i = 0; i < count; i++)
        row_at[i] = order[i];
}

static wf_fill find_fill(const padding *p, int64_t first, int64_t count)
{
    const wf_draft *draft = p->draft;
    wf_rows block = {0};
    wf_fill fill = {0};
    if (draft->how.by_threshold) {
        block = wf_draft_block(draft, first, count);
        if (!draft->scaling.row) {
            wf_scaling scaling = wf_equilibrate(&block, draft->failure);
            if (!draft->failure->status)
                wf_scale_rows(&block, &scaling);
            wf_scaling_destroy(&scaling);
        }
        fill = wf_fill_by_threshold(&block, rule_of(p), draft->failure);
        if (!draft->failure->status)
            follow_pivots(draft->row_at + first, count, fill.row_at);
    } else if (draft->how.levels > 0) {
        block = wf_draft_pattern(draft, first, count, p->grain);
        fill = wf_fill_by_levels(&block, rule_of(p), draft->failure);
    }
    wf_rows_destroy(&block);
    return fill;
}

/* The first global columns of the blocks in a row of blocks. */
typedef struct {
    int64_t count, room, *column;
    int size;
    wf_failure *failure;
} block_list;

static void list_block_of(block_list *list, int64_t column)
{
    if (list->count == list->room) {
        list->column = wf_grow(list->column, 2 * list->room + 1, sizeof column, list->failure);
        if (list->failure->status)
            return;
        list->room = 2 * list->room + 1;
    }
    list->column[list->count++] = list->size > 1 ? column - column % list->size : column;
}

static void list_fill(const padding *p, int part, const wf_rows *factor, int64_t row,
                      block_list *list)
{
    if (!factor->start)
        return;
    const int64_t first = p->parts.first[part], i = (row - first) / p->grain;
    for (int64_t k = factor->start[i]; k < factor->start[i + list->size / p->grain]; k++)
        list_block_of(list, p->draft->first + first + (int64_t)factor->column[k] * p->grain);
}

/* Lists, in order and once each, the blocks of B that start in `row`. */
static void list_blocks(const padding *p, int part, int64_t row, block_list *list)
{
    const wf_draft *draft = p->draft;
    list->count = 0;
    list_fill(p, part, &p->fill[part].lower, row, list);
    list_block_of(list, draft->first + row);
    for (int64_t i = row; i < row + list->size; i++)
        for (int64_t k = draft->start[draft->row_at[i]]; k < draft->start[draft->row_at[i] + 1];
             k++)
            list_block_of(list, draft->column[k]);
    list_fill(p, part, &p->fill[part].upper, row, list);

    list->count = wf_sort_distinct(list->column, list->count);
}

static void visit_rows(const padding *p, int part,
                       void (*visit)(const padding *, int64_t row, const block_list *))
{
    block_list list = {.size = p->draft->how.block_size, .failure = p->draft->failure};
    for (int64_t row = p->parts.first[part]; row < p->parts.first[part + 1]; row++) {
        if (row % list.size == 0 && !list.failure->status)
            list_blocks(p, part, row, &list);
        if (!list.failure->status)
            visit(p, row, &list);
    }
    free(list.column);
}

static void measure_row(const padding *p, int64_t row, const block_list *list)
{
    p->rows.start[row + 1] = list->count * list->size;
}

static void write_row(const padding *p, int64_t row, const block_list *list)
{
    const wf_draft *draft = p->draft;
    int64_t *column = p->rows.column + p->rows.start[row];
    int64_t *source = p->rows.source + p->rows.start[row], length = 0;
    for (int64_t block = 0; block < list->count; block++)
        for (int j = 0; j < list->size; j++, length++) {
            column[length] = list->column[block] + j;
            source[length] = -1;
        }
    for (int64_t k = draft->start[draft->row_at[row]]; k < draft->start[draft->row_at[row] + 1];
         k++)
        source[wf_owner_of(column, length, draft->column[k])] = p->first_entry + k;
}

static void measure_part(void *argument, int part)
{
    padding *p = argument;
    const int64_t first = p->parts.first[part];
    p->fill[part] = find_fill(p, first, p->parts.first[part + 1] - first);
    visit_rows(p, part, measure_row);
}

static void write_part(void *argument, int part)
{
    visit_rows(argument, part, write_row);
}

wf_padded_rows wf_pad(wf_draft *draft, const wf_layout *lanes, int64_t first_entry)
{
    padding p = {.draft = draft,
                 .first_entry = first_entry,
                 .parts = wf_parts_choose(draft, lanes),
                 .grain = draft->how.by_threshold ? 1 : draft->how.block_size};
    int64_t *start = p.rows.start = wf_allocate(draft->failure, draft->count + 1, sizeof *start);
    wf_run_on_parts(draft->context, &p.parts, measure_part, &p);
    if (!draft->failure->status) {
        for (int64_t row = 0; row < draft->count; row++)
            start[row + 1] += start[row];
        p.rows.column = wf_allocate(draft->failure, start[draft->count], sizeof(int64_t));
        p.rows.source = wf_allocate(draft->failure, start[draft->count], sizeof(int64_t));
    }
    wf_run_on_parts(draft->context, &p.parts, write_part, &p);
    for (int part = 0; part < p.parts.count; part++)
        wf_fill_destroy(&p.fill[part]);
    return p.rows;
}

void wf_padded_rows_destroy(wf_padded_rows *rows)
{
    free(rows->start);
    free(rows->column);
    free(rows->source);
}
