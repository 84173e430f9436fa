/* Linear elasticity on n^3 trilinear hexahedra of varying stiffness, clamped at the face z = 0.
 *
 * Node (x, y, z), with z from 1, is number x + (n + 1) (y + (n + 1) (z - 1)), and has three rows.
 * The bits of an element's corner number are its offsets in z, y and x. */
#include "kind.h"
#include "noise.h"

#include <math.h>

enum { AXES = 3, CORNERS = 8, UNKNOWNS = AXES * CORNERS, FULL_ROW = AXES * 27 };

typedef struct {
    double stiffness[UNKNOWNS][UNKNOWNS]; /* of a unit cube with Young's modulus 1 */
    double young[];                       /* the modulus of each element */
} mesh;

static int offset(int corner, int axis)
{
    return corner >> axis & 1;
}

/* The gradient of a corner's shape function at the Gauss point nearest to corner `point`. */
static void shape_gradient(int corner, int point, double gradient[AXES])
{
    for (int axis = 0; axis < AXES; axis++) {
        gradient[axis] = offset(corner, axis) ? 1 : -1;
        for (int other = 0; other < AXES; other++)
            if (other != axis)
                gradient[axis] *= 0.5 + (offset(corner ^ point, other) ? -0.5 : 0.5) / sqrt(3);
    }
}

/* Adds to zeros. One triangle is copied to the other, so that the symmetry is exact. */
static void integrate_stiffness(double stiffness[UNKNOWNS][UNKNOWNS])
{
    const double lambda = 0.3 / (1.3 * 0.4), mu = 1 / 2.6; /* Lame's, for Poisson's ratio 0.3 */
    for (int point = 0; point < CORNERS; point++) {
        double gradient[CORNERS][AXES];
        for (int corner = 0; corner < CORNERS; corner++)
            shape_gradient(corner, point, gradient[corner]);
        for (int r = 0; r < UNKNOWNS; r++)
            for (int c = 0; c <= r; c++) {
                const double *u = gradient[r / AXES], *v = gradient[c / AXES];
                const int i = r % AXES, j = c % AXES;
                const double shear = i == j ? u[0] * v[0] + u[1] * v[1] + u[2] * v[2] : 0;
                stiffness[r][c] += (lambda * u[i] * v[j] + mu * (u[j] * v[i] + shear)) / CORNERS;
                stiffness[c][r] = stiffness[r][c];
            }
    }
}

static double order(double size)
{
    return AXES * (size + 1) * (size + 1) * size;
}

static bool prepare(wf_model *model, wf_failure *failure)
{
    const double decades_per_deviation = 0.4;
    const int64_t n = model->size, elements = n * n * n;
    mesh *m = wf_allocate(failure, 1, (int64_t)(sizeof(mesh) + (size_t)elements * sizeof(double)));
    model->tables = m;
    model->longest_row = FULL_ROW;
    if (!m || !wf_smooth_noise(n, m->young, failure))
        return false;
    for (int64_t e = 0; e < elements; e++)
        m->young[e] = pow(10, decades_per_deviation * m->young[e]);
    integrate_stiffness(m->stiffness);
    return true;
}

/* Sums the row of unknown `axis` of the node `at` over its elements, by the offset plus one of the
 * other node in z, y and x. Elements come in ascending order from either end of a coupling, so
 * that the symmetry is exact. */
static void assemble(const mesh *m, int64_t n, const int64_t at[AXES], int axis,
                     double sum[3][3][3][AXES])
{
    for (int own = CORNERS - 1; own >= 0; own--) {
        const int dx = offset(own, 0), dy = offset(own, 1), dz = offset(own, 2);
        const int64_t x = at[0] - dx, y = at[1] - dy, z = at[2] - dz;
        if (x < 0 || y < 0 || x >= n || y >= n || z >= n)
            continue;
        const double young = m->young[x + n * (y + n * z)];
        const double *stiffness = m->stiffness[AXES * own + axis];
        for (int other = 0; other < CORNERS; other++) {
            double *block = sum[1 - dz + offset(other, 2)][1 - dy + offset(other, 1)]
                               [1 - dx + offset(other, 0)];
            for (int c = 0; c < AXES; c++)
                block[c] += young * stiffness[AXES * other + c];
        }
    }
}

static void generate_row(const wf_model *model, int64_t index, wf_row *row)
{
    const int64_t n = model->size, edge = n + 1, node = index / AXES;
    const int64_t at[AXES] = {node % edge, node / edge % edge, node / edge / edge + 1};
    double sum[3][3][3][AXES] = {0};
    assemble(model->tables, n, at, (int)(index % AXES), sum);

    for (int64_t z = at[2] - (at[2] > 1); z <= at[2] + (at[2] < n); z++)
        for (int64_t y = at[1] - (at[1] > 0); y <= at[1] + (at[1] < n); y++)
            for (int64_t x = at[0] - (at[0] > 0); x <= at[0] + (at[0] < n); x++) {
                const int64_t other = x + edge * (y + edge * (z - 1));
                const double *block = sum[z - at[2] + 1][y - at[1] + 1][x - at[0] + 1];
                for (int c = 0; c < AXES; c++)
                    wf_row_append(row, AXES * other + c, block[c]);
            }
}

const wf_kind wf_elasticity = {"elasticity", FULL_ROW, order, prepare, generate_row};
