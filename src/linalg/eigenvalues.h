/* What an eigensolver is asked and what it answers, and which eigenvalues count as equal. */
#ifndef LW_LINALG_EIGENVALUES_H
#define LW_LINALG_EIGENVALUES_H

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

/* The share of the largest eigenvalue below which one is zero for all that the arithmetic knows. */
double lw_null_level(int64_t n, lw_type type);

/* The end of the run of eigenvalues that equal the one at `first`, as far as `type` can tell. */
int64_t lw_tie_end(const double *values, int64_t count, int64_t first, lw_type type);

#endif
