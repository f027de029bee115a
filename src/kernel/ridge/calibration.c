#include "kernel/ridge/calibration.h"

#include "base/sort.h"

/* Multiples of the mean raw variance. The first only keeps a raw variance of 0 from dividing. */
static const double FLOORS[] = {1e-6, 0.01, 0.03, 0.1, 0.3, 1, 3, 10};

/* A higher floor flattens the intervals, so it must raise the log-likelihood by this much. */
static const double CLEAR_GAIN = 1;

/* Writes each error over its unscaled deviation. Returns the negative log-likelihood under Laplace
 * distributions of the best scale, which an outlier sways less than it does normal ones. */
static double standardise(lw_matrix residuals, lw_matrix variances, double floor, double *ratios) {
    double sum = 0, logs = 0, rows = (double)residuals.rows;
    for (int64_t i = 0; i < residuals.rows; i++) {
        double deviation = sqrt(lw_matrix_get(variances, i, 0) + floor);
        ratios[i] = fabs(lw_matrix_get(residuals, i, 0)) / deviation;
        sum += ratios[i];
        logs += log(deviation);
    }
    return logs + rows * log(sum / rows);
}

static lw_calibration calibrate_column(lw_matrix residuals, lw_matrix variances, double *ratios) {
    int64_t rows = residuals.rows;
    if (rows == 0) return (lw_calibration){NAN, 0};
    double mean = 0, least = INFINITY, floor = 0;
    for (int64_t i = 0; i < rows; i++) mean += lw_matrix_get(variances, i, 0) / (double)rows;
    for (int i = 0; i < LW_COUNT(FLOORS); i++) {
        double tried = mean > 0 ? FLOORS[i] * mean : 1;
        double found = standardise(residuals, variances, tried, ratios);
        if (i > 0 && found >= least - CLEAR_GAIN) continue;
        least = found;
        floor = tried;
    }
    standardise(residuals, variances, floor, ratios);
    /* A new error is as likely to take any of rows + 1 ranks among these. */
    int64_t rank = LW_MIN((9 * (rows + 1) + 9) / 10, rows);
    return (lw_calibration){pow(lw_select(ratios, rows, rank - 1) / LW_NORMAL_90, 2), floor};
}

lw_calibration *lw_calibrate(lw_matrix residuals, lw_matrix variances, lw_pool *pool) {
    lw_calibration *found = LW_NEW(pool, lw_calibration, residuals.columns);
    double *ratios = LW_NEW(pool, double, residuals.rows);
    for (int64_t k = 0; !pool->failed && k < residuals.columns; k++)
        found[k] = calibrate_column(lw_matrix_columns(residuals, k, 1),
                                    lw_matrix_columns(variances, k, 1), ratios);
    return found;
}
