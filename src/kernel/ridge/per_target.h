/* Kernel ridge regression with a penalty for each of many targets, as encoding models need.
 *
 * With K = U S U', G = U (S + λ)⁻¹ U' for every λ, so one decomposition serves all penalties. A
 * target takes the λ of the least generalised cross-validation error (Golub, Heath and Wahba 1979).
 * That treats rows as independent, and with groups errs towards a small λ; so there it is raised
 * for as long as the error with whole groups held out falls. */
#ifndef LW_KERNEL_RIDGE_PER_TARGET_H
#define LW_KERNEL_RIDGE_PER_TARGET_H

#include "base/job.h"
#include "data/partition.h"

/* `kernel` is the lower triangle of a centred kernel whose trace is at most n; it is destroyed. The
 * intercept is free. Writes the held-out residuals of `y` (n × c, float64, as they are), and a
 * penalty for each column, from 10⁻² to 10⁴ in half decades. `job` is only asked whether to stop.
 */
lw_status lw_ridge_per_target(lw_matrix kernel, lw_matrix y, const lw_partition *groups,
                              lw_job *job, lw_matrix residuals, double *penalties, lw_error *err);

#endif
