/* The eigenvalues of a symmetric matrix, and the projections of some columns y on its vectors. */
#ifndef LW_LINALG_SPECTRUM_H
#define LW_LINALG_SPECTRUM_H

#include "base/job.h"
#include "data/matrix.h"

typedef struct {
    int64_t rank;     /* how many leading eigenvalues are wanted */
    lw_matrix y;      /* n rows, of either precision; it may have no columns */
    bool vectors;     /* whether to form the leading eigenvectors too */
    double tolerance; /* of an iterative solver: each residual over its eigenvalue */
    lw_job *job;      /* is advanced by `work` in all; may be NULL */
    int64_t work;
} lw_spectrum_request;

typedef struct {
    /* At least `rank` are known, or else all the others are zero. No tie is cut in two. */
    int64_t count;
    double *values;        /* descending */
    lw_matrix projections; /* count rows: U' y, in the matrix's precision */
    lw_matrix vectors;     /* count rows, on request: U' */
    lw_pool pool;
} lw_spectrum;

/* Picks a solver by size. `a` is the lower triangle of a matrix from lw_matrix_raw or _new, with
 * entries of order 1 at most; it is destroyed. Free the spectrum also on failure. */
lw_status lw_spectrum_solve(lw_matrix a, const lw_spectrum_request *request, lw_spectrum *spectrum,
                            lw_error *err);
void lw_spectrum_free(lw_spectrum *spectrum);

/* The floating-point operations of a solver, and the bytes that it needs besides the matrix. */
double lw_spectrum_operations(int64_t n, int64_t rank);
double lw_spectrum_memory(int64_t n, int64_t rank, int64_t columns, lw_type type);

/* The share of the largest eigenvalue below which one is zero for all that the arithmetic knows. */
double lw_null_level(int64_t n, lw_type type);

/* The end of the run of eigenvalues that equal the one at `first`, as far as `type` can tell. */
int64_t lw_tie_end(const double *values, int64_t count, int64_t first, lw_type type);

/* The solvers. The whole spectrum, by reflections and rotations that are applied to y alone. */
lw_status lw_spectrum_by_reduction(lw_matrix a, const lw_spectrum_request *request,
                                   lw_spectrum *spectrum, lw_error *err);

/* The leading part, by block Lanczos, keeping `a`. It leaves `count` at 0 if it cannot converge
 * within lw_lanczos_limit vectors, or meets a tie whose end it cannot see. */
lw_status lw_spectrum_by_lanczos(lw_matrix a, const lw_spectrum_request *request,
                                 lw_spectrum *spectrum, lw_error *err);
int64_t lw_lanczos_limit(int64_t n, int64_t rank);

/* The whole spectrum with its vectors, by LAPACK. */
lw_status lw_spectrum_by_lapack(lw_matrix a, const lw_spectrum_request *request,
                                lw_spectrum *spectrum, lw_error *err);

#endif
