/* Kernel ridge regression read as a Gaussian process (Montavon 2013, section C.1). A `factor` is L,
 * where L L' = K + lambda I over the n known items, as from lw_ridge_factor. All is float64. */
#ifndef LW_KERNEL_RIDGE_POSTERIOR_H
#define LW_KERNEL_RIDGE_POSTERIOR_H

#include "kernel/ridge/ridge.h"

/* Turns the prior variances k(x, x) of m points into the posterior ones, in the kernel's unit and
 * without the noise: k(x, x) - k(x, X) (K + lambda I)^-1 k(X, x). `across` is k(x, X), m by n.
 * `scratch` has n rows and at least m columns. */
void lw_posterior_variance(lw_triangle factor, lw_matrix across, lw_matrix scratch,
                           double *variance);

/* Fills a row of `out` for each of `asked` with the standard deviations of its predictions, noise
 * included. Without `calibrations`, each target has the amplitude under which it is most likely.
 * This factors the kernel matrix anew, so it takes the time and memory of a fit, and fails as one
 * does. */
lw_status lw_ridge_error_bars(lw_ridge_kernel *kernel, const lw_ridge *ridge, lw_items known,
                              lw_items asked, lw_job *job, lw_matrix out, lw_error *err);

#endif
