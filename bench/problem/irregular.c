#include "irregular.h"

#include "random.h"
#include "support.h"

#include <math.h>
#include <stdlib.h>

/* The longest of two million rows has some tens of thousands of entries. */
static int64_t power_law_length(int64_t rows)
{
    const double shortest = 6.8, exponent = 1.7, longest = fmin(90000, (double)rows);
    return (int64_t)fmin(shortest * pow(1 - random_between(0, 1), -1 / exponent), longest);
}

host_matrix power_law_matrix(int64_t rows)
{
    host_matrix a = {.rows = rows, .start = allocate(rows + 1, sizeof *a.start)};
    for (int64_t i = 0; i < rows; i++)
        a.start[i + 1] = a.start[i] + power_law_length(rows);

    const int64_t entries = a.start[rows];
    a.column = allocate(entries, sizeof *a.column);
    a.value = allocate(entries, sizeof *a.value);
    for (int64_t k = 0; k < entries; k++) {
        a.column[k] = random_below(rows);
        a.value[k] = random_between(-1, 1);
    }
    return a;
}

host_matrix arrow_matrix(int64_t rows)
{
    const host_matrix a = host_matrix_allocate(rows, 5 * rows);
    int64_t k = 0;
    for (int64_t i = 0; i < rows; i++) {
        const int64_t first = i > 1 ? i - 1 : 1;
        const int64_t last = i > 0 && i + 1 < rows ? i + 1 : rows - 1;
        a.column[k++] = 0;
        for (int64_t j = first; j <= last; j++)
            a.column[k++] = j;
        a.start[i + 1] = k;
    }
    /* Random values, since a storage that finds constant ones would have less to read. */
    for (int64_t entry = 0; entry < k; entry++)
        a.value[entry] = random_between(-1, 1);
    return a;
}

/* Fisher and Yates's shuffle, inside out. */
static int64_t *random_permutation(int64_t size)
{
    int64_t *image = allocate(size, sizeof *image);
    for (int64_t i = 0; i < size; i++) {
        const int64_t j = random_below(i + 1);
        image[i] = image[j];
        image[j] = i;
    }
    return image;
}

host_matrix shuffled_matrix(const host_matrix *a)
{
    int64_t *new_index = random_permutation(a->rows);
    const host_matrix b = host_matrix_allocate(a->rows, a->start[a->rows]);
    for (int64_t i = 0; i < a->rows; i++)
        b.start[new_index[i] + 1] = a->start[i + 1] - a->start[i];
    for (int64_t i = 0; i < a->rows; i++)
        b.start[i + 1] += b.start[i];
    for (int64_t i = 0; i < a->rows; i++) {
        int64_t to = b.start[new_index[i]];
        for (int64_t from = a->start[i]; from < a->start[i + 1]; from++, to++) {
            b.column[to] = new_index[a->column[from]];
            b.value[to] = a->value[from];
        }
    }
    free(new_index);
    return b;
}
