/* Kernel ridge regression that learns from all items and keeps only a few, the landmarks: the
 * subset of regressors (Rasmussen and Williams 2006, section 8.3.1). With K the kernel between
 * items and landmarks and W that among the landmarks, weights = (K'K + lambda W)^-1 K'y. */
#ifndef LW_KERNEL_RIDGE_REDUCED_H
#define LW_KERNEL_RIDGE_REDUCED_H

#include "kernel/ridge/ridge.h"

/* The bytes that a solve takes at most, apart from the kernel's own. */
double lw_ridge_reduced_memory(int64_t items, int64_t landmarks, int64_t targets);

/* As lw_ridge_solve, but the weights have a row for each landmark, and the landmarks are the
 * `known` of lw_ridge_predict. Takes 2 n m² operations for n items and m landmarks, besides the
 * kernel's n m values. */
lw_status lw_ridge_solve_reduced(lw_ridge_kernel *kernel, const lw_ridge_request *request,
                                 lw_items landmarks, lw_job *job, lw_pool *pool, lw_ridge *ridge,
                                 lw_error *err);

#endif
