/* A mesh-free Laplacian on random points in the unit cube. Each couples to the 18 or so within one
 * radius. Points are numbered cell by cell, on a grid whose cells are at least that wide. */
#include "kind.h"
#include "noise.h"

#include <math.h>

enum { AXES = 3, MEAN_NEIGHBOURS = 18, NEARBY_CELLS = 27 };

typedef struct {
    double at[AXES];
} point;

typedef struct {
    double radius;
    int64_t edge;   /* cells along it */
    int64_t *start; /* the first point of each cell; stored after the points */
    point points[];
} cloud;

static point random_point(int64_t index)
{
    return (point){{wf_uniform(WF_X_STREAM, index), wf_uniform(WF_Y_STREAM, index),
                    wf_uniform(WF_Z_STREAM, index)}};
}

static int64_t cell_along(const cloud *c, point p, int axis)
{
    return (int64_t)(p.at[axis] * (double)c->edge);
}

static int64_t cell_of(const cloud *c, point p)
{
    return cell_along(c, p, 0) + c->edge * (cell_along(c, p, 1) + c->edge * cell_along(c, p, 2));
}

/* A stable counting sort. Returns the most points in a cell. */
static int64_t scatter_points(cloud *c, int64_t count, int64_t cells)
{
    int64_t fullest = 0;
    for (int64_t i = 0; i < count; i++)
        c->start[cell_of(c, random_point(i))]++;
    for (int64_t cell = 0; cell < cells; cell++)
        fullest = c->start[cell] > fullest ? c->start[cell] : fullest;
    for (int64_t cell = 1; cell <= cells; cell++)
        c->start[cell] += c->start[cell - 1];
    for (int64_t i = count - 1; i >= 0; i--) {
        const point p = random_point(i);
        c->points[--c->start[cell_of(c, p)]] = p;
    }
    return fullest;
}

static double order(double size)
{
    return size;
}

static bool prepare(wf_model *model, wf_failure *failure)
{
    const int64_t count = model->size;
    const double radius = cbrt(MEAN_NEIGHBOURS * 3 / (4 * M_PI * (double)count));
    const int64_t edge = radius < 1 ? (int64_t)(1 / radius) : 1, cells = edge * edge * edge;
    const size_t bytes =
        sizeof(cloud) + (size_t)count * sizeof(point) + (size_t)(cells + 1) * sizeof(int64_t);
    cloud *c = wf_allocate(failure, 1, (int64_t)bytes);
    if (!c)
        return false;
    c->radius = radius;
    c->edge = edge;
    c->start = (int64_t *)(c->points + count);
    model->tables = c;
    model->longest_row = NEARBY_CELLS * scatter_points(c, count, cells);
    return true;
}

static double squared_distance(point p, point q)
{
    const double dx = p.at[0] - q.at[0], dy = p.at[1] - q.at[1], dz = p.at[2] - q.at[2];
    return dx * dx + dy * dy + dz * dz;
}

/* Appends the couplings of point `index` to the points from `first` to before `end`; to
 * itself, 0. */
static void couple(const cloud *c, int64_t index, int64_t first, int64_t end, wf_row *row)
{
    const double surely_beyond = 1.001 * c->radius * c->radius; /* spares most square roots */
    for (int64_t other = first; other < end; other++) {
        const double squared = squared_distance(c->points[index], c->points[other]);
        if (squared > surely_beyond)
            continue;
        const double r = sqrt(squared) / c->radius;
        if (r < 1)
            wf_row_append(row, other, other == index ? 0 : -(1 - r) / (0.1 + r));
    }
}

/* The couplings' sum, and more near a face or for a lonely point, to make the matrix definite. */
static double diagonal_of(const cloud *c, point p, const wf_row *row)
{
    double diagonal = 1e-6;
    for (int64_t k = 0; k < row->length; k++)
        diagonal -= row->value[k];
    for (int axis = 0; axis < AXES; axis++)
        diagonal += 4 * fmax(0, 1 - fmin(p.at[axis], 1 - p.at[axis]) / c->radius);
    return diagonal < 0.1 ? diagonal + 1e-4 : diagonal;
}

static void generate_row(const wf_model *model, int64_t index, wf_row *row)
{
    const cloud *c = model->tables;
    const point p = c->points[index];
    int64_t low[AXES], high[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        const int64_t cell = cell_along(c, p, axis);
        low[axis] = cell - (cell > 0);
        high[axis] = cell + (cell < c->edge - 1);
    }
    for (int64_t z = low[2]; z <= high[2]; z++)
        for (int64_t y = low[1]; y <= high[1]; y++) {
            const int64_t *line = c->start + c->edge * (y + c->edge * z);
            couple(c, index, line[low[0]], line[high[0] + 1], row);
        }
    for (int64_t k = 0; k < row->length; k++)
        if (row->column[k] == index)
            row->value[k] = diagonal_of(c, p, row);
}

const wf_kind wf_cloud = {"cloud", MEAN_NEIGHBOURS + 1, order, prepare, generate_row};
