/* Error bars for kernel ridge regression, from reading it as a Gaussian process. All in float64. */
#ifndef LW_KERNEL_POSTERIOR_H
#define LW_KERNEL_POSTERIOR_H

#include "core/matrix.h"

/* Replaces the lower triangle of the training rows' kernel matrix K by the factor L of
 * K + lambda I = L L', which the functions below take. */
lw_status lw_posterior_factor(lw_matrix gram, double lambda, lw_error *err);

/* The variance of the function at each test row, k(x, x) - k(x, X) (K + lambda I)^-1 k(X, x), in
 * the kernel's unit. `cross` is k(X, x), training rows by test rows, and is destroyed. `own` lists
 * k(x, x); NULL means 1. */
void lw_posterior_variance(lw_matrix factor, lw_matrix cross, const double *own, double *variance);

/* The most likely factor from the kernel's unit to the squared unit of one target, given its column
 * of the ridge coefficients. A prediction's error bar is sqrt(amplitude * (variance + lambda)). */
lw_status lw_posterior_amplitude(lw_matrix factor, lw_matrix coefficients, int64_t target,
                                 double *amplitude, lw_error *err);

#endif
