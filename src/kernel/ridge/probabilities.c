#include "kernel/ridge/probabilities.h"

#include <math.h>

enum { BISECTIONS = 24 };

static const double COLDEST = 1e-3, HOTTEST = 100;

static void softmax(const double *outputs, int64_t count, double temperature, double *shares) {
    double largest = -INFINITY, sum = 0;
    for (int64_t k = 0; k < count; k++) largest = fmax(largest, outputs[k]);
    for (int64_t k = 0; k < count; k++)
        sum += shares[k] = exp((outputs[k] - largest) / temperature);
    for (int64_t k = 0; k < count; k++) shares[k] /= sum;
}

void lw_ridge_probabilities(lw_matrix outputs, double temperature, bool several, lw_matrix out) {
    for (int64_t i = 0; i < outputs.rows; i++) {
        const double *from = lw_matrix_row(outputs, i);
        double *to = lw_matrix_row(out, i);
        if (!several) softmax(from, outputs.columns, temperature, to);
        for (int64_t k = 0; several && k < outputs.columns; k++)
            to[k] = 1 / (1 + exp((1 - 2 * from[k]) / temperature));
    }
}

/* The cross-entropy is convex in 1 / temperature, with the slope sum (share - indicator) output.
 * Each class gets one row's worth of doubt, so that rows without a mistake do not claim certainty.
 */
double lw_ridge_temperature(lw_matrix indicators, const lw_ridge_errors *errors, bool several,
                            lw_pool *pool) {
    int64_t rows = errors->positions.count, classes = indicators.columns;
    lw_matrix truth = lw_matrix_new(pool, LW_FLOAT64, rows, classes),
              outputs = lw_matrix_new(pool, LW_FLOAT64, rows, classes),
              shares = lw_matrix_new(pool, LW_FLOAT64, rows, classes);
    if (pool->failed) return NAN;
    lw_items_gather(indicators, errors->positions, truth);
    double choices = several ? 2 : (double)classes, low = COLDEST, high = HOTTEST;
    for (int64_t i = 0; i < rows; i++) {
        double *y = lw_matrix_row(truth, i), *output = lw_matrix_row(outputs, i);
        for (int64_t k = 0; k < classes; k++) {
            output[k] = y[k] - lw_matrix_get(errors->residuals, i, k);
            y[k] = (y[k] * (double)rows + 1) / ((double)rows + choices);
        }
    }
    for (int step = 0; step < BISECTIONS; step++) {
        double temperature = sqrt(low * high), slope = 0;
        lw_ridge_probabilities(outputs, temperature, several, shares);
        for (int64_t i = 0; i < rows; i++)
            for (int64_t k = 0; k < classes; k++)
                slope += (lw_matrix_get(shares, i, k) - lw_matrix_get(truth, i, k)) *
                         (lw_matrix_get(outputs, i, k) - 0.5);
        *(slope > 0 ? &low : &high) = temperature;
    }
    return sqrt(low * high);
}
