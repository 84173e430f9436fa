/* The assembly of time_stepper.c, for both compilers: one backward Euler step of the heat equation
 * u' = div (k(u) grad u) on a square of cells with insulated walls. k lags by a step. */
#pragma once

#include <stdint.h>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

enum { SIDE = 24, CELLS = SIDE * SIDE, FACES = 4 };

/* A row has its diagonal, then an entry for each face. That of a wall repeats the diagonal's
 * column with a value of 0, and Weft sums the two. */
enum { ROW_LENGTH = 1 + FACES, ENTRIES = CELLS * ROW_LENGTH };

typedef struct {
    int32_t *start, *column; /* CSR */
    double *value;
    double *u, *b;
} heat_system;

static inline ANYWHERE int neighbour(int cell, int face)
{
    const int x = cell % SIDE + (face == 0) - (face == 1);
    const int y = cell / SIDE + (face == 2) - (face == 3);
    return x < 0 || x == SIDE || y < 0 || y == SIDE ? cell : y * SIDE + x;
}

/* The pattern, and a hot corner. */
static inline ANYWHERE void start_cell(heat_system s, int cell)
{
    const int first = cell * ROW_LENGTH;
    if (cell == 0)
        s.start[0] = 0;
    s.start[cell + 1] = first + ROW_LENGTH;
    s.column[first] = cell;
    for (int face = 0; face < FACES; face++)
        s.column[first + 1 + face] = neighbour(cell, face);
    s.u[cell] = cell % SIDE < SIDE / 4 && cell / SIDE < SIDE / 4 ? 2 : 0;
}

/* (I + dt K(u)) u_new = u, for k = 1 + u^2. */
static inline ANYWHERE void assemble_cell(heat_system s, int cell)
{
    const double dt = 0.5;
    double *row = s.value + cell * ROW_LENGTH;
    row[0] = 1;
    for (int face = 0; face < FACES; face++) {
        const int other = neighbour(cell, face);
        const double mean = (s.u[cell] + s.u[other]) / 2;
        row[1 + face] = other == cell ? 0 : -dt * (1 + mean * mean);
        row[0] -= row[1 + face];
    }
    s.b[cell] = s.u[cell];
}

typedef enum { START, ASSEMBLE } heat_pass;

static inline ANYWHERE void visit_cell(heat_pass pass, heat_system s, int cell)
{
    if (pass == START)
        start_cell(s, cell);
    else
        assemble_cell(s, cell);
}

/* Where the application keeps its arrays and does its work. A failure ends the program. */
typedef struct {
    void *(*open_stream)(void);
    void (*close_stream)(void *stream);
    void *(*allocate)(int64_t bytes);
    void (*release)(void *memory);
    void (*launch)(heat_pass pass, heat_system s, void *stream);
    void (*fetch)(void *to, const void *from, int64_t bytes, void *stream);
} processor;

#ifdef __cplusplus
extern "C" {
#endif

const processor *the_gpu(void);

#ifdef __cplusplus
}
#endif
