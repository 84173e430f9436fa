/* What a PETSc program does. Every object lasts as long as the case. */
#pragma once

#include "harness.h"

#include <petscksp.h>

#define WEFT "-ksp_type weft "
#define ONLY_PC "-ksp_type gmres -ksp_pc_side right -pc_type weft "
extern const char *const both_types[2];

#define OK(call) expect((call) == 0, "%s failed", #call)

/* Fails unless `call` raises an error whose message has `word`. */
#define expect_error(call, word)                                                                   \
    (begin_catching(), expect((call) != 0, "%s succeeded", #call),                                 \
     expect_mention(end_catching(), word))
void begin_catching(void);
const char *end_catching(void);

/* Diffusion on a square grid. Fields left at zero mean symmetric AIJ on all ranks. */
typedef struct {
    MPI_Comm comm;
    MatType type;
    PetscInt block_size; /* with couplings that are not symmetric */
    PetscReal wind;      /* makes it unsymmetric */
    PetscReal shift;     /* is added to the diagonal */
    bool is_singular;    /* its rows sum to zero */
    bool has_diagonal_blocks;
    bool has_empty_rank; /* the first of several */
} model;

enum { SIDE = 12 };

Mat make_matrix(model m);

/* Collective. The entry need not be in the pattern. */
void set_entry(Mat a, PetscInt row, PetscInt column, PetscScalar value);

/* Only multiplies, by `a`. */
Mat make_shell(Mat a);

/* Has `a` twice on its diagonal. */
Mat make_nest(Mat a);

Vec make_zeros(Mat a);

/* A times a vector without structure. */
Vec make_rhs(Mat a);

/* `options` replace the whole database. */
KSP make_ksp(Mat a, Mat p, const char *options);

PetscReal norm_of(Vec x);
PetscReal distance(Vec x, Vec y);
PetscReal residual_norm(Mat a, Vec b, Vec x);
PetscInt iterations_of(KSP ksp);
PC pc_of(KSP ksp);

/* What KSPView prints, on every rank. */
const char *view_of(KSP ksp);

/* `tolerance` is relative. */
void expect_near(double got, double wanted, double tolerance);

/* Solves with the KSP's operator, and fails unless it ends for `reason`. */
void expect_reason(KSP ksp, Vec b, Vec x, KSPConvergedReason reason);

/* Solves for make_rhs, and fails unless the true residual meets rtol. Returns the iterations. */
PetscInt expect_solves(KSP ksp);
