/* Dense factorisations from LAPACK, on row-major matrices of either precision. */
#ifndef LW_LINALG_LAPACK_H
#define LW_LINALG_LAPACK_H

#include "data/matrix.h"

/* All eigenpairs of a symmetric matrix given by its lower triangle. The values descend, and the
 * rows of `a` become their vectors. */
lw_status lw_eigen_dense(lw_matrix a, double *values, lw_error *err);

/* Replaces the lower triangle by L, where a = L L'. False if `a` is not positive definite. */
bool lw_cholesky(lw_matrix a);

/* Replaces a Cholesky factor by its inverse, which is lower triangular too. */
void lw_invert_lower(lw_matrix factor);

/* Both at once, and faster, as nearly all the work is in products. It multiplies by inverses where
 * lw_cholesky solves, which costs half the digits of a's condition number more. `workspace` is from
 * lw_product_workspace, or NULL. */
bool lw_cholesky_invert(lw_matrix a, void *workspace);

/* Replaces each row b by the solution x of L x = b. */
void lw_solve_rows(lw_matrix factor, lw_matrix rows);

/* Replace b by the solution x of L x = b, of L' x = b, and of L L' x = b. */
void lw_solve_lower(lw_matrix factor, lw_matrix b);
void lw_solve_lower_transposed(lw_matrix factor, lw_matrix b);
void lw_cholesky_solve(lw_matrix factor, lw_matrix b);

#endif
