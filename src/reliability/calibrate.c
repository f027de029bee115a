/* From a method's raw variances to those of new labels, by the errors on rows that were left out.
 */
#include <math.h>

#include "base/error.h"
#include "kernel/ridge/calibration.h"
#include "reliability/fit.h"

/* An error counts for so many deviations at most towards the noise around it. */
static const double LARGEST_RATIO = 6;

/* The share of the local noise that is the mean of all rows, lest a few lucky ones make it 0. */
static const double SHRINKAGE = 0.15;

/* By how much local noise must raise the log-likelihood of the errors to be believed. */
static const double CLEAR_GAIN = 3;

static lw_matrix residuals_of(lw_local_fit *fit) {
    const lw_queries *left_out = &fit->validation;
    lw_matrix residuals = lw_matrix_new(&fit->pool, LW_FLOAT64, left_out->x.rows, fit->y.columns);
    for (int64_t i = 0; !fit->pool.failed && i < residuals.rows; i++)
        for (int64_t k = 0; k < residuals.columns; k++)
            lw_matrix_set(residuals, i, k,
                          lw_matrix_get(fit->y, left_out->own[i], k) -
                              lw_matrix_get(left_out->mean, i, k));
    return residuals;
}

static double mean_square(lw_matrix residuals, int64_t column) {
    double sum = 0;
    for (int64_t i = 0; i < residuals.rows; i++) sum += pow(lw_matrix_get(residuals, i, column), 2);
    return sum / (double)residuals.rows;
}

/* A Gaussian process leaves out the noise. A window knows the noise but not how far off its rows
 * are, so it gets up to the mean squared error on the way to where rows count as far. */
static void complete(const lw_local_fit *fit, lw_matrix residuals, lw_queries *queries) {
    for (int64_t k = 0; k < residuals.columns; k++) {
        double usual = mean_square(residuals, k);
        for (int64_t i = 0; i < queries->x.rows; i++) {
            double way =
                queries->nearest[i] > 0 ? fmin(queries->nearest[i] / fit->far_beyond, 1) : 0;
            ((double *)lw_matrix_row(queries->variance, i))[k] +=
                fit->lambdas ? fit->lambdas[k] : way * usual;
        }
    }
}

static lw_status rescale(lw_local_fit *fit, lw_matrix residuals, lw_error *err) {
    const lw_calibration *found = lw_calibrate(residuals, fit->validation.variance, &fit->pool);
    if (fit->pool.failed) return lw_fail_memory(err);
    for (int set = 0; set < 2; set++) {
        lw_matrix variance = set ? fit->test.variance : fit->validation.variance;
        for (int64_t i = 0; i < variance.rows; i++) {
            double *row = lw_matrix_row(variance, i);
            for (int64_t k = 0; k < variance.columns; k++)
                row[k] = lw_calibrated_variance(found[k], row[k]);
        }
    }
    return LW_OK;
}

/* Each absolute error over its deviation. */
static void fill_ratios(lw_matrix residuals, lw_matrix variances, lw_matrix ratios) {
    for (int64_t i = 0; i < ratios.rows; i++) {
        for (int64_t k = 0; k < ratios.columns; k++) {
            double error = fabs(lw_matrix_get(residuals, i, k));
            double ratio = error > 0 ? error / sqrt(lw_matrix_get(variances, i, k)) : 0;
            lw_matrix_set(ratios, i, k, fmin(ratio, LARGEST_RATIO));
        }
    }
}

/* Multiplies one target's deviations by the local mean of its ratios, if the errors are clearly
 * likelier then under Laplace distributions of the best scale. No far row gets narrower. */
static void apply_noise(lw_local_fit *fit, int64_t k, lw_matrix ratios, lw_matrix at_left_out,
                        lw_matrix at_test) {
    double rows = (double)ratios.rows, mean = 0, scaled = 0, logs = 0;
    for (int64_t i = 0; i < ratios.rows; i++) mean += lw_matrix_get(ratios, i, k) / rows;
    if (mean == 0) return;
    for (int64_t i = 0; i < ratios.rows; i++) {
        double factor = SHRINKAGE + (1 - SHRINKAGE) * lw_matrix_get(at_left_out, i, k) / mean;
        scaled += lw_matrix_get(ratios, i, k) / factor / rows;
        logs += log(factor);
    }
    if (!(rows * log(mean / scaled) - logs > CLEAR_GAIN)) return;
    for (int set = 0; set < 2; set++) {
        const lw_queries *queries = set ? &fit->test : &fit->validation;
        for (int64_t i = 0; i < queries->x.rows; i++) {
            double local = lw_matrix_get(set ? at_test : at_left_out, i, k);
            double factor = SHRINKAGE + (1 - SHRINKAGE) * local / mean;
            if (queries->nearest[i] > fit->far_beyond) factor = fmax(factor, 1);
            ((double *)lw_matrix_row(queries->variance, i))[k] *= factor * factor;
        }
    }
}

/* `window` has the left-out rows as its training rows. It estimates first those, each without its
 * group, and then the test rows. */
static lw_status smooth_ratios(lw_local_fit *fit, lw_local_fit *window, lw_matrix residuals,
                               lw_matrix test, lw_error *err) {
    int64_t rows = residuals.rows;
    lw_partition groups =
        lw_partition_by_id(fit->groups->of, fit->validation.own, rows, &window->pool);
    window->groups = &groups;
    window->y = lw_matrix_new(&window->pool, LW_FLOAT64, rows, residuals.columns);
    window->test = (lw_queries){window->x, lw_identity(&window->pool, rows)};
    if (window->pool.failed) return lw_fail_memory(err);
    if (groups.count < 2) return LW_OK;
    fill_ratios(residuals, fit->validation.variance, window->y);
    LW_TRY(lw_local_fit_prepare(window, err));
    LW_TRY(lw_parzen(window, err));
    lw_matrix at_left_out = window->test.mean;
    window->test = (lw_queries){test};
    lw_queries_allocate(window, &window->test);
    if (window->pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_parzen(window, err));
    for (int64_t k = 0; k < residuals.columns; k++)
        apply_noise(fit, k, window->y, at_left_out, window->test.mean);
    return rescale(fit, residuals, err);
}

/* Lets the variances follow the size of the errors nearby, by a Parzen window over `left_out` and
 * `test`: the places of the two sets of queries in some space. */
static lw_status follow_noise(lw_local_fit *fit, lw_matrix residuals, lw_matrix left_out,
                              lw_matrix test, lw_error *err) {
    lw_local_fit window = {fit->settings, fit->job, left_out, .rule = LW_MEAN_SQUARE, .rate = NAN};
    lw_status status = smooth_ratios(fit, &window, residuals, test, err);
    lw_pool_free(&window.pool);
    return status;
}

lw_status lw_local_fit_calibrate(lw_local_fit *fit, lw_error *err) {
    lw_matrix residuals = residuals_of(fit);
    if (fit->pool.failed) return lw_fail_memory(err);
    complete(fit, residuals, &fit->validation);
    complete(fit, residuals, &fit->test);
    LW_TRY(rescale(fit, residuals, err));
    if (fit->settings->method != LW_HELD_OUT_RIDGE) return LW_OK;
    /* Noise mostly grows with the mean, which a window can see however many features there are. */
    LW_TRY(follow_noise(fit, residuals, fit->validation.mean, fit->test.mean, err));
    return follow_noise(fit, residuals, fit->validation.x, fit->test.x, err);
}
