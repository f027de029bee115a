/* The eigenvalues of a symmetric matrix, and the projections of some columns y on its vectors. */
#ifndef LW_LINALG_SPECTRUM_H
#define LW_LINALG_SPECTRUM_H

#include "linalg/solvers.h"

/* Picks a solver by size. `a` is the lower triangle of a matrix from lw_matrix_raw or _new, with
 * entries of order 1 at most; it is destroyed. Free the spectrum also on failure. */
lw_status lw_spectrum_solve(lw_matrix a, const lw_spectrum_request *request, lw_spectrum *spectrum,
                            lw_error *err);
void lw_spectrum_free(lw_spectrum *spectrum);

/* The floating-point operations of a solver, and the bytes that it needs besides the matrix. */
double lw_spectrum_operations(int64_t n, int64_t rank);
double lw_spectrum_memory(int64_t n, int64_t rank, int64_t columns, lw_type type);

/* The whole spectrum with its vectors, by LAPACK. */
lw_status lw_spectrum_by_lapack(lw_matrix a, const lw_spectrum_request *request,
                                lw_spectrum *spectrum, lw_error *err);

#endif
