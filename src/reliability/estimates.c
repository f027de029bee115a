#include "reliability/estimates.h"

#include <math.h>

double lw_column_weight(const lw_local_task *task, int64_t column) {
    if (task->has_classes || task->y.columns == 1) return 1;
    double spread = task->statistics.deviations[column];
    return spread > 0 ? 1 / (spread * spread) : 0;
}

static lw_matrix unknown(lw_pool *pool, int64_t rows, int64_t columns) {
    double *values = lw_pool_raw(pool, lw_product(rows, columns), sizeof *values);
    for (int64_t i = 0; !pool->failed && i < rows * columns; i++) values[i] = NAN;
    return lw_matrix_over(values, LW_FLOAT64, rows, columns);
}

/* A Gaussian process falls back on its prior. A window would describe a distant neighbourhood,
 * so it gives the most that labels within their range can vary. */
static double far_variance(const lw_local_task *task, const lw_reliability_settings *settings,
                           int64_t column) {
    if (lw_has_kernel_matrix(settings)) return pow(task->statistics.deviations[column], 2);
    return pow((task->statistics.most[column] - task->statistics.least[column]) / 2, 2);
}

/* The lead is a difference of two indicators. Its variance is twice their total variance where only
 * those two classes occur, and less otherwise. */
static void decide(const lw_local_task *task, int64_t row, lw_estimates *estimates) {
    const double *mean = lw_matrix_row(estimates->mean, row);
    int64_t best = 0;
    double lead = INFINITY, variance = 2 * estimates->uncertainty[row];
    if (lw_is_binary(task)) {
        best = *mean > 0.5;
        lead = fabs(2 * *mean - 1);
        variance *= 2;
    } else {
        for (int64_t j = 1; j < estimates->mean.columns; j++)
            if (mean[j] > mean[best]) best = j;
        for (int64_t j = 0; j < estimates->mean.columns; j++)
            if (j != best) lead = fmin(lead, mean[best] - mean[j]);
    }
    estimates->classes[row] = best;
    estimates->margins[row] = lead > 0 ? lead / sqrt(variance) : 0;
    estimates->p_values[row] = erfc(estimates->margins[row] * M_SQRT1_2) / 2;
}

static void convert(const lw_local_task *task, const lw_reliability_settings *settings,
                    const lw_queries *queries, int64_t query, int64_t row,
                    lw_estimates *estimates) {
    double *mean = lw_matrix_row(estimates->mean, row),
           *variance = lw_matrix_row(estimates->variance, row), total = 0;
    for (int64_t j = 0; j < task->y.columns; j++) {
        double spread = task->statistics.deviations[j];
        double own = lw_matrix_get(queries->variance, query, j) * spread * spread;
        if (estimates->far[row]) own = fmax(own, far_variance(task, settings, j));
        mean[j] = task->statistics.means[j] + spread * lw_matrix_get(queries->mean, query, j);
        total += own * lw_column_weight(task, j);
        if (!task->has_classes) variance[j] = own;
    }
    estimates->uncertainty[row] = total;
    if (!task->has_classes) return;
    decide(task, row, estimates);
    *variance = total * task->step * task->step;
    *mean = task->first + task->step * *mean;
}

lw_estimates lw_estimates_of(const lw_local_task *task, const lw_local_fit *fit,
                             const lw_queries *queries, const int64_t *rows, int64_t count,
                             lw_pool *pool) {
    lw_estimates made = {.rows = count,
                         .mean = unknown(pool, count, task->y.columns),
                         .variance = unknown(pool, count, task->has_classes ? 1 : task->y.columns),
                         .uncertainty = unknown(pool, count, 1).data,
                         .far = LW_NEW(pool, bool, count),
                         .classes = LW_NEW(pool, int64_t, count),
                         .margins = unknown(pool, count, 1).data,
                         .p_values = unknown(pool, count, 1).data};
    if (pool->failed) return made;
    for (int64_t row = 0; row < count; row++) made.classes[row] = LW_UNSEEN_CLASS;
    for (int64_t i = 0; i < queries->x.rows; i++) {
        int64_t row = rows ? rows[i] : i;
        made.far[row] = queries->nearest[i] > fit->far_beyond;
        made.far_count += made.far[row];
        convert(task, fit->settings, queries, i, row, &made);
    }
    return made;
}

void lw_estimates_distrust(const lw_local_task *task, const lw_answers *predictions,
                           lw_estimates *estimates) {
    for (int64_t row = 0; row < estimates->rows; row++) {
        if (!predictions->known[row]) estimates->uncertainty[row] = NAN;
        for (int64_t j = 0; predictions->known[row] && j < task->y.columns; j++) {
            double mean = (lw_matrix_get(estimates->mean, row, j) - task->first) / task->step;
            double predicted = task->has_classes ? lw_indicator(task, predictions->classes[row], j)
                                                 : lw_matrix_get(predictions->values, row, j);
            estimates->uncertainty[row] += pow(mean - predicted, 2) * lw_column_weight(task, j);
        }
    }
}
