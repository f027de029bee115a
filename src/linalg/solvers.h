/* The eigensolvers of our own, among which spectrum.h picks. */
#ifndef LW_LINALG_SOLVERS_H
#define LW_LINALG_SOLVERS_H

#include "linalg/eigenvalues.h"

/* The whole spectrum, by reflections and rotations that are applied to y alone. Reflections take
 * `a` to a band of half-width 16, nearly all in matrix products; a bulge chase takes that to
 * tridiagonal form, and implicit QL to a diagonal. It stops early when the rank of `a` is used up.
 */
lw_status lw_spectrum_by_reduction(lw_matrix a, const lw_spectrum_request *request,
                                   lw_spectrum *spectrum, lw_error *err);

/* The leading part, by block Lanczos, keeping `a`. Blocks of 16 are fully reorthogonalised, and
 * only the lower triangle is read. It leaves `count` at 0 if it cannot converge
 * within lw_lanczos_limit vectors, or meets a tie whose end it cannot see. */
lw_status lw_spectrum_by_lanczos(lw_matrix a, const lw_spectrum_request *request,
                                 lw_spectrum *spectrum, lw_error *err);
int64_t lw_lanczos_limit(int64_t n, int64_t rank);

#endif
