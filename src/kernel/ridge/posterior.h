/* Error bars for kernel ridge regression, from reading it as a Gaussian process. */
#ifndef LW_KERNEL_RIDGE_POSTERIOR_H
#define LW_KERNEL_RIDGE_POSTERIOR_H

#include "kernel/ridge/ridge.h"

typedef struct {
    lw_ridge_kernel *kernel;
    double width;
    lw_items known;
    lw_triangle factor; /* of K + lambda I over `known`, from lw_ridge_factor */
} lw_posterior;

/* The variance of the function at each of `asked`, in the kernel's unit:
 * k(x, x) - k(x, X) (K + lambda I)^-1 k(X, x). Runs as a stage of `job`, which may be NULL. */
lw_status lw_posterior_variance(const lw_posterior *posterior, lw_items asked, lw_job *job,
                                double *variance, lw_error *err);

/* Fills a row of `out` (float64) for each of `asked` with the standard deviations of its
 * predictions, noise included. Each target has the amplitude under which it is most likely. This
 * factors the kernel matrix anew, so it takes the time and memory of a fit. */
lw_status lw_ridge_error_bars(lw_ridge_kernel *kernel, const lw_ridge *ridge, lw_items known,
                              lw_items asked, lw_job *job, lw_matrix out, lw_error *err);

#endif
