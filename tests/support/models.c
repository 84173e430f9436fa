#include "models.h"

#include "harness.h"

#include <stdlib.h>

/* An entry off the diagonal, of modulus below 1.04. */
static number coupling(stencil shape, int64_t row, int64_t column)
{
    const bool is_upper = column > row;
    const int64_t first = is_upper ? row : column;
    const int64_t side = shape.symmetry == GENERAL && is_upper;
    const uint64_t key =
        (uint64_t)((shape.varies ? first << 32 : 0) + 4 * llabs(column - row) + 2 * side);
    const number value = -0.75 + 0.25 * hash_to_unit(key) + 0.25 * hash_to_unit(key + 1) * I;
    return shape.symmetry == HERMITIAN && is_upper ? conjl(value) : value;
}

static bool is_inside(int64_t position, int64_t extent)
{
    return position >= 0 && position < extent;
}

static void add_stencil_row(reference *a, stencil shape, int64_t row)
{
    const int dimensions = shape.nz > 1 ? 3 : 2;
    const int box_neighbours = dimensions == 3 ? 26 : 8;
    const int neighbours = shape.corners ? box_neighbours : 2 * dimensions;
    const double weight = shape.varies ? hash_to_unit(~(uint64_t)row) : 0;
    const double diagonal = 1.04 * neighbours * (1 + 4 * weight * weight * weight * weight);

    for (int point = 0; point < 27; point++) {
        const int dx = point % 3 - 1, dy = point / 3 % 3 - 1, dz = point / 9 - 1;
        const int64_t x = row % shape.nx + dx;
        const int64_t y = row / shape.nx % shape.ny + dy;
        const int64_t z = row / shape.nx / shape.ny + dz;
        const int64_t column = x + shape.nx * (y + shape.ny * z);
        if ((shape.corners || abs(dx) + abs(dy) + abs(dz) <= 1) && is_inside(x, shape.nx) &&
            is_inside(y, shape.ny) && is_inside(z, shape.nz))
            reference_add(a, row, column, column == row ? diagonal : coupling(shape, row, column));
    }
}

reference *stencil_matrix(const scalar_type *type, stencil shape)
{
    const int64_t order = shape.nx * shape.ny * shape.nz;
    reference *a = reference_create(type, order, order);
    for (int64_t row = 0; row < order; row++)
        add_stencil_row(a, shape, row);
    return a;
}

reference *tridiagonal_matrix(const scalar_type *type, int64_t order, number below, number diagonal,
                              number above)
{
    const number bands[] = {below, diagonal, above};
    reference *a = reference_create(type, order, order);
    for (int64_t row = 0; row < order; row++)
        for (int band = 0; band < 3; band++)
            if (bands[band] != 0 && is_inside(row + band - 1, order))
                reference_add(a, row, row + band - 1, bands[band]);
    return a;
}

void add_random_row(reference *a, int64_t row, int64_t count)
{
    const int64_t parts = count < a->cols ? count : a->cols;
    for (int64_t part = 0; part < parts; part++) {
        const int64_t first = a->cols * part / parts, end = a->cols * (part + 1) / parts;
        const int64_t column = first + random_below(end - first);
        reference_add(a, row, column, random_number());
    }
}

reference *random_matrix(const scalar_type *type, int64_t rows, int64_t cols, int64_t longest)
{
    reference *a = reference_create(type, rows, cols);
    for (int64_t row = 0; row < rows; row++)
        add_random_row(a, row, random_below(longest + 1));
    return a;
}

reference *irregular_matrix(const scalar_type *type, int64_t order)
{
    reference *half = random_matrix(type, order, order, 3);
    add_random_row(half, order / 2, order);
    reference *a = tridiagonal_matrix(type, order, 0, 1, 0);
    for (int64_t k = 0; k < half->count; k++) {
        const triplet entry = half->entries[k];
        if (entry.row == entry.column)
            continue;
        reference_add(a, entry.row, entry.column, entry.value);
        reference_add(a, entry.column, entry.row, conjl(entry.value));
        reference_add(a, entry.row, entry.row, cabsl(entry.value));
        reference_add(a, entry.column, entry.column, cabsl(entry.value));
    }
    return reference_sorted(a);
}

/* The weights are multiples of 1/8, so that the rows sum to exactly 0 in every type. */
reference *no_flux_matrix(const scalar_type *type, stencil shape)
{
    const reference *pattern = stencil_matrix(type, shape);
    reference *a = reference_create(type, pattern->rows, pattern->cols);
    for (int64_t k = 0; k < pattern->count; k++) {
        const int64_t row = pattern->entries[k].row, column = pattern->entries[k].column;
        if (row == column)
            continue;
        const int64_t key = shape.symmetry == GENERAL ? 2 * row + column : row + column;
        const number weight = shape.varies ? (double)(1 + key * 7 % 11) / 8 : 1;
        reference_add(a, row, column, -weight);
        reference_add(a, row, row, weight);
    }
    return reference_sorted(a);
}

reference *transport_matrix(const scalar_type *type, int64_t side, double peclet)
{
    reference *a = reference_create(type, side * side, side * side);
    for (int64_t row = 0; row < a->rows; row++) {
        reference_add(a, row, row, 4 + 1.5 * peclet);
        for (int axis = 0; axis < 2; axis++) {
            const int64_t stride = axis ? side : 1, at = row / stride % side;
            if (at > 0)
                reference_add(a, row, row - stride, -1 - peclet / (1 + axis));
            if (at < side - 1)
                reference_add(a, row, row + stride, -1);
        }
    }
    return a;
}

reference *truss_matrix(const scalar_type *type, int64_t length, int64_t height, double **position)
{
    reference *a = reference_create(type, 2 * length * height, 2 * length * height);
    *position = scratch(a->rows, sizeof **position);
    for (int64_t node = 0; node < length * height; node++) {
        const int64_t x = node / height, y = node % height;
        (*position)[2 * node] = (double)x + 1000;
        (*position)[2 * node + 1] = (double)y;
        for (int spring = 0; spring < 9; spring++) {
            const int along[2] = {spring / 3 - 1, spring % 3 - 1};
            if (spring == 4 || x + along[0] >= length || !is_inside(y + along[1], height))
                continue;
            for (int k = 0; k < 4; k++) {
                const int stiffness = along[k / 2] * along[k % 2];
                reference_add(a, 2 * node + k / 2, 2 * node + k % 2, stiffness);
                if (x + along[0] >= 0)
                    reference_add(a, 2 * node + k / 2,
                                  2 * (node + along[0] * height + along[1]) + k % 2, -stiffness);
            }
        }
    }
    return reference_sorted(a);
}
