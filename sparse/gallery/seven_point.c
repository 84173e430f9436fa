/* Finite volumes on a grid of n^3 cells with zero boundary values: poisson, reservoir and
 * convection, which differ only in how a cell couples to its six neighbours. */
#include "kind.h"
#include "noise.h"

#include <math.h>

enum { AXES = 3, STENCIL = 7 };

typedef struct {
    int64_t index;
    int64_t at[AXES];
    int64_t neighbour[AXES][2]; /* below and above; beyond a face, the cell itself */
    double coupling[AXES][2];
} cell;

static double cube(double size)
{
    return size * size * size;
}

static cell locate(int64_t n, int64_t index)
{
    const int64_t stride[AXES] = {1, n, n * n};
    cell c = {.index = index, .at = {index % n, index / n % n, index / n / n}};
    for (int axis = 0; axis < AXES; axis++) {
        c.neighbour[axis][0] = c.at[axis] > 0 ? index - stride[axis] : index;
        c.neighbour[axis][1] = c.at[axis] < n - 1 ? index + stride[axis] : index;
    }
    return c;
}

static void append_stencil(const cell *c, wf_row *row)
{
    double diagonal = 0;
    for (int axis = 0; axis < AXES; axis++)
        diagonal = diagonal + c->coupling[axis][0] + c->coupling[axis][1];
    for (int axis = AXES - 1; axis >= 0; axis--)
        if (c->neighbour[axis][0] != c->index)
            wf_row_append(row, c->neighbour[axis][0], -c->coupling[axis][0]);
    wf_row_append(row, c->index, diagonal);
    for (int axis = 0; axis < AXES; axis++)
        if (c->neighbour[axis][1] != c->index)
            wf_row_append(row, c->neighbour[axis][1], -c->coupling[axis][1]);
}

static bool prepare_stencil(wf_model *model, int64_t table_length, wf_failure *failure)
{
    model->longest_row = STENCIL;
    model->tables = wf_allocate(failure, table_length, sizeof(double));
    return model->tables != NULL;
}

/* ---- poisson: unit diffusion ---- */

static bool prepare_poisson(wf_model *model, wf_failure *failure)
{
    return prepare_stencil(model, 0, failure);
}

static void generate_poisson_row(const wf_model *model, int64_t index, wf_row *row)
{
    cell c = locate(model->size, index);
    for (int axis = 0; axis < AXES; axis++)
        c.coupling[axis][0] = c.coupling[axis][1] = 1;
    append_stencil(&c, row);
}

const wf_kind wf_poisson = {"poisson", STENCIL, cube, prepare_poisson, generate_poisson_row};

/* ---- reservoir: log-normal permeability, a tenth as large vertically ---- */

/* The table is each cell's resistance, one over its permeability. */
static bool prepare_reservoir(wf_model *model, wf_failure *failure)
{
    const double most_decades = 2.5;
    const int64_t n = model->size, cells = n * n * n;
    if (!prepare_stencil(model, cells, failure) || !wf_smooth_noise(n, model->tables, failure))
        return false;
    double *field = model->tables;
    for (int64_t i = 0; i < cells; i++)
        field[i] = 1 / pow(10, fmax(-most_decades, fmin(most_decades, field[i])));
    return true;
}

/* Two cells couple by the harmonic mean of their permeabilities. */
static void generate_reservoir_row(const wf_model *model, int64_t index, wf_row *row)
{
    static const double anisotropy[AXES] = {1, 1, 0.1};
    const double *resistance = model->tables;
    cell c = locate(model->size, index);
    for (int axis = 0; axis < AXES; axis++)
        for (int side = 0; side < 2; side++)
            c.coupling[axis][side] =
                2 / (resistance[index] + resistance[c.neighbour[axis][side]]) * anisotropy[axis];
    append_stencil(&c, row);
}

const wf_kind wf_reservoir = {"reservoir", STENCIL, cube, prepare_reservoir,
                              generate_reservoir_row};

/* ---- convection: unit diffusion, and upwind transport in a swirling through-flow ---- */

/* The table is the sine, then the cosine, of pi times the n cell centres along an edge. */
static bool prepare_convection(wf_model *model, wf_failure *failure)
{
    const int64_t n = model->size;
    if (!prepare_stencil(model, 2 * n, failure))
        return false;
    double *sine = model->tables, *cosine = sine + n;
    for (int64_t i = 0; i < n; i++) {
        const double angle = M_PI * ((double)i + 0.5) / (double)n;
        sine[i] = sin(angle);
        cosine[i] = cos(angle);
    }
    return true;
}

static void generate_convection_row(const wf_model *model, int64_t index, wf_row *row)
{
    static const double peclet = 0.1, through_flow[AXES] = {1, 0.5, -0.25};
    const double *sine = model->tables, *cosine = sine + model->size;
    cell c = locate(model->size, index);
    for (int axis = 0; axis < AXES; axis++) {
        const int64_t next = c.at[(axis + 1) % AXES], last = c.at[(axis + 2) % AXES];
        const double flow = through_flow[axis] + sine[c.at[axis]] * (cosine[next] - cosine[last]);
        c.coupling[axis][0] = 1 + peclet * (flow > 0 ? flow : 0);
        c.coupling[axis][1] = 1 + peclet * (flow < 0 ? -flow : 0);
    }
    append_stencil(&c, row);
}

const wf_kind wf_convection = {"convection", STENCIL, cube, prepare_convection,
                               generate_convection_row};
