/* Parses a gallery's name, and gathers its kind's rows into CSR arrays. */
#include "gallery.h"

#include "kind.h"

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
    if (gallery && parse_name(name, gallery, failure) &&
        gallery->kind->prepare(&gallery->model, failure))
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

/* ---- Rows ---- */

typedef struct {
    int64_t *start, *column;
    double *value;
    int64_t capacity;
} csr_builder;

static bool reserve(csr_builder *rows, int64_t capacity, wf_failure *failure)
{
    int64_t *column = reallocarray(rows->column, (size_t)capacity, sizeof *column);
    if (column)
        rows->column = column;
    double *value = column ? reallocarray(rows->value, (size_t)capacity, sizeof *value) : NULL;
    if (!value)
        return wf_fail(failure, WEFT_OUT_OF_MEMORY,
                       "out of host memory for %" PRId64 " entries of the gallery", capacity);
    rows->value = value;
    rows->capacity = capacity;
    return true;
}

static bool build(const wf_gallery *gallery, int64_t first, int64_t count, csr_builder *rows,
                  wf_failure *failure)
{
    const wf_model *model = &gallery->model;
    rows->start = wf_allocate(failure, count + 1, sizeof *rows->start);
    if (!rows->start || !reserve(rows, count * model->usual_row + model->longest_row, failure))
        return false;
    for (int64_t i = 0; i < count; i++) {
        const int64_t used = rows->start[i];
        if (used + model->longest_row > rows->capacity &&
            !reserve(rows, 2 * rows->capacity, failure))
            return false;
        wf_row row = {.column = rows->column + used, .value = rows->value + used};
        gallery->kind->generate_row(model, first + i, &row);
        rows->start[i + 1] = used + row.length;
    }
    return true;
}

bool wf_gallery_generate(const wf_gallery *gallery, int64_t first, int64_t count, weft_arrays *csr,
                         wf_failure *failure)
{
    const int64_t order = wf_gallery_order(gallery);
    *csr = (weft_arrays){0};
    if (first < 0 || count < 0 || count > order - first)
        return wf_fail(failure, WEFT_BAD_ARGUMENT,
                       "a matrix of order %" PRId64 " has no %" PRId64 " rows from row %" PRId64,
                       order, count, first);
    csr_builder rows = {0};
    if (!build(gallery, first, count, &rows, failure)) {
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
