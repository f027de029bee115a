/* Kernel ridge regression in float64: weights = (K + lambda I)^-1 (targets - their means). Its
 * prediction is also the mean of a Gaussian process (Montavon 2013, section C.1).
 *
 * A `job` may be NULL. Every function fails for lack of memory, or when the job is cancelled; those
 * that solve fail with LW_ERR_NUMERIC where a given lambda leaves the system singular. */
#ifndef LW_KERNEL_RIDGE_RIDGE_H
#define LW_KERNEL_RIDGE_RIDGE_H

#include "kernel/ridge/search.h"

/* The bytes that a fit to this many items takes at most, apart from the kernel's own. */
double lw_ridge_memory(int64_t items, int64_t features, int64_t targets);

/* Chooses what the request leaves open, and solves. The model's matrices go into `pool`. Starts its
 * own stages of `job`. */
lw_status lw_ridge_fit(lw_ridge_kernel *kernel, lw_ridge_request request, lw_job *job,
                       lw_pool *pool, lw_ridge *ridge, lw_error *err);

/* The second half of that, after lw_ridge_choose: sets the means and weights. Takes a factorisation
 * for each distinct lambda. */
lw_status lw_ridge_solve(lw_ridge_kernel *kernel, const lw_ridge_request *request, lw_job *job,
                         lw_pool *pool, lw_ridge *ridge, lw_error *err);

/* Lists in `same`, which has room for all `targets`, those with the lambda of `first`. Returns how
 * many they are, or 0 if an earlier one has it too. */
int64_t lw_ridge_same_lambda(const lw_ridge *ridge, int64_t targets, int64_t first, int64_t *same);

/* Fills a row of `out` (float64) for each of `asked`. `known` are the items of the fit. */
lw_status lw_ridge_predict(lw_ridge_kernel *kernel, const lw_ridge *ridge, lw_items known,
                           lw_items asked, lw_job *job, lw_matrix out, lw_error *err);

/* The Cholesky factor of K + lambda I over `items`, in `pool`: what kernel/ridge/posterior.h needs.
 */
lw_status lw_ridge_factor(lw_ridge_kernel *kernel, lw_items items, double width, double lambda,
                          lw_job *job, lw_pool *pool, lw_triangle *factor, lw_error *err);

/* As lw_ridge_fit for a linear model, whose items are rows of `features`: a prediction is
 * x weights + means. The width is not used, and lambdas are chosen on five folds. */
lw_status lw_ridge_fit_linear(lw_matrix features, lw_ridge_request request, lw_pool *pool,
                              lw_ridge *ridge, lw_error *err);

/* Adds `sign` times the linear model's predictions for all rows of `features` to `out`. Both are
 * float64. */
void lw_ridge_add_linear(const lw_ridge *ridge, double sign, lw_matrix features, lw_matrix out);

/* Where rows are sparse, as in a feature's long tail, a kernel's prediction falls back to the mean
 * or swings wildly, and few held-out rows lie there to show it. So a prediction is that of a linear
 * model, the trend, plus a share of the kernel's departure from it.
 *
 * A departure counts whole up to a reach, and fades to nothing at twice that. The reach is the
 * trend's largest held-out error, and up to double as the kernel's errors vanish beside the
 * trend's. The share rises from 0 to 1 with the kernel's held-out lead, up to two standard errors.
 */
typedef struct {
    lw_matrix weights;               /* features by targets */
    lw_matrix bias, reaches, shares; /* 1 by targets; empty where there is no trend */
} lw_ridge_trend;

/* Whether the request leaves the model open, and has few enough features for a trend to be cheap.
 */
static inline bool lw_ridge_takes_trend(double width, double lambda, int64_t features) {
    return isnan(width) && isnan(lambda) && features <= 256;
}

/* Fits a trend, in `pool`, to the request that gave `ridge`; its items are rows of `features`, and
 * no copies. The held-out errors and calibrations of `ridge` become those of the two together.
 * There is no trend if nothing was held out, or if its equations are singular. */
lw_status lw_ridge_fit_trend(lw_matrix features, lw_ridge_request request, lw_ridge *ridge,
                             lw_pool *pool, lw_ridge_trend *trend, lw_error *err);

/* Combines the kernel's `predictions` for the rows of `features` with the trend's. The targets must
 * have been standardised. Both are float64. */
lw_status lw_ridge_follow_trend(const lw_ridge_trend *trend, lw_matrix features,
                                lw_matrix predictions, lw_error *err);

#endif
