/* Choosing the width of a kernel ridge regression, and a lambda for each target, by the exact error
 * on each group under the fit to all other groups. */
#ifndef LW_KERNEL_RIDGE_SEARCH_H
#define LW_KERNEL_RIDGE_SEARCH_H

#include "kernel/ridge/calibration.h"
#include "kernel/ridge/kernel.h"
#include "kernel/ridge/sample.h"

enum { LW_RIDGE_SEARCHED = 4000 }; /* items at the most */

/* What the chosen model makes of items whose group it has not seen: all items, or a sample of
 * LW_RIDGE_SEARCHED that then stands for the training set. A run of copies has one row. */
typedef struct {
    lw_items positions;  /* among the request's items, ascending */
    lw_matrix residuals; /* target less prediction; float64, positions by targets */
    lw_matrix variances; /* likewise: a Gaussian process's, in the kernel's unit, with lambda */
} lw_ridge_errors;

typedef struct {
    double width, lambda; /* the latter of the first target */
    lw_matrix means;      /* 1 by targets */
    lw_matrix weights;    /* items by targets; of a linear model, features by targets */
    double *lambdas;      /* of each target; NULL if all have `lambda` */

    /* Empty and NULL for a linear model, for a single item, and where the request gives width and
     * lambda without asking to calibrate. */
    lw_ridge_errors held_out;
    lw_calibration *calibrations; /* of each target, for such variances */
} lw_ridge;

static inline double lw_ridge_lambda(const lw_ridge *ridge, int64_t target) {
    return ridge->lambdas ? ridge->lambdas[target] : ridge->lambda;
}

/* Sets all of `ridge` but its means and weights, in `pool`. The targets share the width that lowers
 * the product of their errors most, so neither their units nor targets of pure noise sway it. Runs
 * as a stage of `job`, which may be NULL. Fails for lack of memory, or when the job is cancelled.
 */
lw_status lw_ridge_choose(lw_ridge_kernel *kernel, const lw_ridge_request *request, lw_job *job,
                          lw_pool *pool, lw_ridge *ridge, lw_error *err);

#endif
