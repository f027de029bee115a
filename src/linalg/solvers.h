/* The eigensolvers of our own, among which spectrum.h picks. */
#ifndef LW_LINALG_SOLVERS_H
#define LW_LINALG_SOLVERS_H

#include "linalg/eigenvalues.h"

/* The whole spectrum, by reflections and rotations that are applied to y alone. */
lw_status lw_spectrum_by_reduction(lw_matrix a, const lw_spectrum_request *request,
                                   lw_spectrum *spectrum, lw_error *err);

/* The leading part, by block Lanczos, keeping `a`. It leaves `count` at 0 if it cannot converge
 * within lw_lanczos_limit vectors, or meets a tie whose end it cannot see. */
lw_status lw_spectrum_by_lanczos(lw_matrix a, const lw_spectrum_request *request,
                                 lw_spectrum *spectrum, lw_error *err);
int64_t lw_lanczos_limit(int64_t n, int64_t rank);

#endif
