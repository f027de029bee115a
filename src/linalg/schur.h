/* Solving a large kernel system without factorising all of it.
 *
 * A kernel matrix has a few large eigenvalues and a long flat tail. Eliminating some rows that are
 * spread over the data takes the large ones out. What is left, the Schur complement, is never
 * formed: conjugate gradients solve it, with its diagonal blocks as the preconditioner. */
#ifndef LW_LINALG_SCHUR_H
#define LW_LINALG_SCHUR_H

#include "linalg/triangle.h"

/* Replaces b by the solution of a x = b, and overwrites `a`. The first `leading` strips are
 * eliminated. If a column of b then needs more than `iterations`, the factorisation is finished
 * instead, as it is at once where that is 0. Fails as lw_triangle_cholesky does. */
lw_status lw_schur_solve(lw_triangle a, int64_t leading, int64_t iterations, lw_matrix b,
                         lw_job *job, lw_error *err);

#endif
