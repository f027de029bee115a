/* Choosing the width and lambda of a kernel ridge regression by held-out error. */
#ifndef LW_KERNEL_RIDGE_SEARCH_H
#define LW_KERNEL_RIDGE_SEARCH_H

#include "kernel/ridge/kernel.h"
#include "kernel/ridge/split.h"

enum { LW_RIDGE_SEARCHED = 6000 }; /* items at the most */

/* Replaces a NaN width or lambda of `request` by the best on held-out folds of a sample. Several
 * targets share the choice, and count alike whatever their scale. Runs as a stage of `job`, which
 * may be NULL. Fails for lack of memory, or when the job is cancelled. */
lw_status lw_ridge_choose(lw_ridge_kernel *kernel, lw_ridge_request *request, lw_job *job,
                          lw_error *err);

#endif
