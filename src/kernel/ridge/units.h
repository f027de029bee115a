/* Whether a distance should take the features in their own units, is a question for held-out rows:
 * the columns of a table need standardising, and that would blow up pixels that are nearly blank.
 */
#ifndef LW_KERNEL_RIDGE_UNITS_H
#define LW_KERNEL_RIDGE_UNITS_H

#include "base/job.h"
#include "data/statistics.h"
#include "kernel/pairwise.h"
#include "kernel/ridge/sample.h"
#include "kernel/sample.h"

/* Sets `*best` to the scaling under which kernel ridge regression has the least held-out error on a
 * few hundred of the request's items, each at its best width and lambda. The items are rows of `x`,
 * which `statistics` describes. Features of like deviations stay unscaled; otherwise a near tie
 * goes to standardising, which no change of units sways. Fails for lack of memory, or when the job
 * is cancelled. */
lw_status lw_ridge_choose_scaling(lw_matrix x, const lw_statistics *statistics, lw_metric metric,
                                  const lw_ridge_request *request, lw_job *job,
                                  lw_scaling_kind *best, lw_error *err);

/* Writes what each centred column is multiplied by. Unscaled columns share a power of two that
 * brings them near 1; its inverse is returned, and otherwise 1. */
double lw_ridge_factors(const lw_statistics *statistics, lw_scaling_kind kind, double *factors);

#endif
