/* Parses a gallery's name, and gathers its kind's rows into CSR arrays. */
#include "gallery.h"

#include "huge_pages.h"
#include "kind.h"
#include "threads.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char prefix[] = "gallery:";
static const wf_kind *const kinds[] = {&wf_poisson, &wf_reservoir, &wf_elasticity, &wf_cloud,
                                       &wf_convection};
enum { KINDS = sizeof kinds / sizeof kinds[0] };

struct wf_gallery {
    const wf_kind *kind;
    wf_model model;
};

/* ---- Names ---- */

bool wf_gallery_names(const char *name)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static bool refuse_name(const char *name, const char *cause, wf_failure *failure)
{
    char list[WF_MESSAGE_SIZE / 4] = "";
    for (int i = 0; i < KINDS; i++) {
        const size_t used = strlen(list);
        (void)snprintf(list + used, sizeof list - used, "%s%s", i > 0 ? ", " : "", kinds[i]->name);
    }
    return wf_fail(failure, WEFT_BAD_ARGUMENT,
                   "%s: %s; the form is gallery:KIND:SIZE, and the kinds are %s", name, cause,
                   list);
}

static const wf_kind *find_kind(const char *word, size_t length)
{
    for (int i = 0; i < KINDS; i++)
        if (strlen(kinds[i]->name) == length && strncmp(word, kinds[i]->name, length) == 0)
            return kinds[i];
    return NULL;
}

static bool parse_name(const char *name, wf_gallery *gallery, wf_failure *failure)
{
    const char *word = wf_gallery_names(name) ? name + strlen(prefix) : "";
    const size_t length = strcspn(word, ":");
    gallery->kind = find_kind(word, length);
    if (!gallery->kind)
        return refuse_name(name, "no such kind", failure);

    const char *digits = word + length + (word[length] == ':');
    const bool is_number = strspn(digits, "0123456789") == strlen(digits);
    gallery->model.size = is_number ? strtoll(digits, NULL, 10) : 0;
    if (gallery->model.size < 1)
        return refuse_name(name, "the size must be a positive integer", failure);
    if (gallery->kind->order((double)gallery->model.size) > INT32_MAX)
        return refuse_name(name, "the size gives more than 2147483647 rows", failure);
    return true;
}

wf_gallery *wf_gallery_open(const char *name, wf_failure *failure)
{
    wf_gallery *gallery = wf_allocate(failure, 1, sizeof *gallery);
    if (gallery && parse_name(name, gallery, failure))
        return gallery;
    wf_gallery_close(gallery);
    return NULL;
}

void wf_gallery_close(wf_gallery *gallery)
{
    if (gallery)
        free(gallery->model.tables);
    free(gallery);
}

int64_t wf_gallery_order(const wf_gallery *gallery)
{
    return (int64_t)gallery->kind->order((double)gallery->model.size);
}

/* Rows at the boundary are shorter, but a large matrix has few of them. */
int64_t wf_gallery_least_entries(const wf_gallery *gallery, int64_t rows)
{
    return rows * gallery->kind->usual_row / 20 * 19;
}

bool wf_gallery_prepare(wf_gallery *gallery, wf_failure *failure)
{
    wf_model *model = &gallery->model;
    if (!model->tables && !gallery->kind->prepare(model, failure)) {
        free(model->tables);
        model->tables = NULL;
    }
    return model->tables;
}

/* ---- Rows ---- */

typedef struct {
    const wf_gallery *gallery;
    int64_t first, count;
    int parts;
    wf_failure *failure;
    int64_t *start, *column;
    double *value;
} csr_builder;

/* Leaves each row's length where its end belongs. */
static void measure_part(void *argument, int part)
{
    const csr_builder *rows = argument;
    const wf_model *model = &rows->gallery->model;
    const int64_t end = rows->count * (part + 1) / rows->parts;
    wf_row row = {.column = wf_allocate(rows->failure, model->longest_row, sizeof *row.column),
                  .value = wf_allocate(rows->failure, model->longest_row, sizeof *row.value)};
    for (int64_t i = rows->count * part / rows->parts; i < end && row.column && row.value; i++) {
        row.length = 0;
        rows->gallery->kind->generate_row(model, rows->first + i, &row);
        rows->start[i + 1] = row.length;
    }
    free(row.column);
    free(row.value);
}

static void fill_part(void *argument, int part)
{
    const csr_builder *rows = argument;
    const int64_t end = rows->count * (part + 1) / rows->parts;
    for (int64_t i = rows->count * part / rows->parts; i < end; i++) {
        wf_row row = {0, rows->column + rows->start[i], rows->value + rows->start[i]};
        rows->gallery->kind->generate_row(&rows->gallery->model, rows->first + i, &row);
    }
}

static bool build(csr_builder *rows)
{
    wf_failure *failure = rows->failure;
    rows->start = wf_allocate_on_huge_pages(failure, rows->count + 1, sizeof *rows->start);
    if (rows->start)
        wf_run_on_threads(rows->parts, measure_part, rows);
    if (!rows->start || failure->status != WEFT_OK)
        return false;
    for (int64_t i = 0; i < rows->count; i++)
        rows->start[i + 1] += rows->start[i];
    rows->column =
        wf_allocate_on_huge_pages(failure, rows->start[rows->count], sizeof *rows->column);
    rows->value = wf_allocate_on_huge_pages(failure, rows->start[rows->count], sizeof *rows->value);
    if (rows->column && rows->value)
        wf_run_on_threads(rows->parts, fill_part, rows);
    return rows->column && rows->value;
}

bool wf_gallery_generate(const wf_gallery *gallery, int64_t first, int64_t count, int threads,
                         weft_arrays *csr, wf_failure *failure)
{
    const int64_t order = wf_gallery_order(gallery);
    *csr = (weft_arrays){0};
    if (first < 0 || count < 0 || count > order - first)
        return wf_fail(failure, WEFT_BAD_ARGUMENT,
                       "a matrix of order %" PRId64 " has no %" PRId64 " rows from row %" PRId64,
                       order, count, first);
    csr_builder rows = {gallery, first, count, threads, .failure = failure};
    if (!build(&rows)) {
        free(rows.start);
        free(rows.column);
        free(rows.value);
        return false;
    }
    *csr = (weft_arrays){.rows = count,
                         .cols = order,
                         .entries = rows.start[count],
                         .row = rows.start,
                         .column = rows.column,
                         .value = rows.value,
                         .index_type = WEFT_INT64};
    return true;
}
