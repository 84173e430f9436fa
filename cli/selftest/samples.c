#include "samples.h"

#include "host_values.h"

#include <stdlib.h>

enum { NO_NEIGHBOUR = -1, STENCIL_WIDTH = 61 };

/* The row that `row` is coupled to by its link number `link`, or NO_NEIGHBOUR. */
typedef int64_t neighbour_rule(int64_t row, int link, int64_t rows);

typedef struct {
    const char *name;
    int64_t rows;
    int links;
    neighbour_rule *neighbour;
} sample;

typedef struct {
    weft_type type;
    int64_t count;
    int64_t *row, *column;
    void *value;
} entry_list;

/* A number below `limit` that looks random, from the finaliser of SplitMix64. */
static int64_t scramble(int64_t index, int seed, int64_t limit)
{
    uint64_t bits = (uint64_t)index + 0x9e3779b97f4a7c15 * (uint64_t)(seed + 1);
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return (int64_t)((bits ^ (bits >> 31)) % (uint64_t)limit);
}

static int64_t on_grid(int64_t row, int link, int64_t rows)
{
    const int64_t neighbour = row + (link ? STENCIL_WIDTH : 1);
    return neighbour < rows ? neighbour : NO_NEIGHBOUR;
}

static int64_t anywhere(int64_t row, int link, int64_t rows)
{
    return scramble(row, link, rows);
}

static int64_t rarely_anywhere(int64_t row, int link, int64_t rows)
{
    return row % 4 ? NO_NEIGHBOUR : anywhere(row, link, rows);
}

static int64_t hub_or_anywhere(int64_t row, int link, int64_t rows)
{
    return link ? anywhere(row, link, rows) : 0;
}

/* These sizes leave the last block of each kernel partly filled. Gaps wider than 16 bits must fit
 * in the half of the rows that one lane of a pair holds. */
static const sample samples[SAMPLE_COUNT] = {
    [STENCIL] = {"stencil", 5012, 2, on_grid},
    [UNSTRUCTURED] = {"unstructured", 3001, 3, anywhere},
    [WIDE_GAPS] = {"wide gaps", 160001, 1, rarely_anywhere},
    [LONG_ROW] = {"long row", 20011, 2, hub_or_anywhere},
};

const char *sample_name(sample_kind kind)
{
    return samples[kind].name;
}

int64_t sample_rows(sample_kind kind)
{
    return samples[kind].rows;
}

static entry_list allocate_entries(weft_type type, int64_t most)
{
    return (entry_list){.type = type,
                        .row = allocate(most, sizeof(int64_t)),
                        .column = allocate(most, sizeof(int64_t)),
                        .value = allocate_values(most)};
}

static void free_entries(entry_list *list)
{
    free(list->row);
    free(list->column);
    free(list->value);
}

static void add_entry(entry_list *list, int64_t row, int64_t column, double re, double im)
{
    list->row[list->count] = row;
    list->column[list->count] = column;
    store_value(list->type, list->value, list->count++, (weft_complex){re, im});
}

/* Link 0 has one weight throughout, so that a stencil has constant and varying diagonals. */
static void add_link(entry_list *list, int64_t i, int64_t j, int link)
{
    const double weight = link ? (double)(1 + scramble(i, link, 2)) : 1;
    add_entry(list, j, i, -weight, -1);
    add_entry(list, i, j, -weight, 1);
    add_entry(list, i, i, weight + 1, 0);
    add_entry(list, j, j, weight + 1, 0);
}

static entry_list list_entries(const sample *s, weft_type type)
{
    entry_list list = allocate_entries(type, s->rows * (1 + 4 * s->links));
    for (int64_t row = 0; row < s->rows; row++) {
        add_entry(&list, row, row, (double)(16 + row % 5), 0);
        for (int link = 0; link < s->links; link++) {
            const int64_t neighbour = s->neighbour(row, link, s->rows);
            if (neighbour != NO_NEIGHBOUR && neighbour != row)
                add_link(&list, row, neighbour, link);
        }
    }
    return list;
}

/* Groups the entries by row, and leaves the row starts in `row`. */
static void compress_rows(entry_list *list, int64_t rows)
{
    entry_list csr = allocate_entries(list->type, list->count + 1);
    csr.count = list->count;
    for (int64_t k = 0; k < list->count; k++)
        csr.row[list->row[k]]++;
    for (int64_t row = 0; row < rows; row++)
        csr.row[row + 1] += csr.row[row];
    /* Filling each row from its end moves that end to the row's start. */
    for (int64_t k = 0; k < list->count; k++) {
        const int64_t place = --csr.row[list->row[k]];
        csr.column[place] = list->column[k];
        store_value(csr.type, csr.value, place, load_value(list->type, list->value, k));
    }
    free_entries(list);
    *list = csr;
}

weft_status sample_create_matrix(weft_context *context, sample_kind kind, weft_type type,
                                 sample_form form, weft_matrix **matrix)
{
    const int64_t rows = sample_rows(kind);
    entry_list list = list_entries(&samples[kind], type);
    if (form == AS_CSR)
        compress_rows(&list, rows);
    const weft_arrays arrays = {.rows = rows,
                                .cols = rows,
                                .entries = list.count,
                                .row = list.row,
                                .column = list.column,
                                .value = list.value,
                                .type = type,
                                .index_type = WEFT_INT64};
    const weft_status status = form == AS_CSR ? weft_matrix_create_csr(context, &arrays, matrix)
                                              : weft_matrix_create_coo(context, &arrays, matrix);
    free_entries(&list);
    return status;
}

weft_status sample_create_vector(weft_context *context, sample_kind kind, weft_type type,
                                 weft_vector **vector)
{
    const int64_t rows = sample_rows(kind);
    void *values = allocate_values(rows);
    for (int64_t i = 0; i < rows; i++)
        store_value(
            type, values, i,
            (weft_complex){(double)(scramble(i, 0, 7) - 3), (double)(scramble(i, 1, 7) - 3)});
    weft_status status = weft_vector_create(context, type, rows, vector);
    if (status == WEFT_OK)
        status = weft_vector_set(*vector, values, WEFT_HOST);
    free(values);
    return status;
}
