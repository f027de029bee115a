#include "analysis/rows/targets.h"

#include <math.h>

#include "data/statistics.h"

/* Both write the mean and the standard deviation of every label. */
static void describe_classes(const lw_labels *labels, lw_items rows, lw_targets *targets) {
    for (int64_t i = 0; i < rows.count; i++) targets->means[labels->classes[rows.at[i]]]++;
    for (int64_t j = 0; j < labels->columns; j++) {
        double share = targets->means[j] /= (double)rows.count;
        targets->scales[j] = sqrt(share * (1 - share));
    }
}

static void describe_values(const lw_labels *labels, lw_items rows, lw_targets *targets,
                            lw_pool *pool) {
    lw_statistics statistics = lw_statistics_start(labels->columns, pool);
    if (pool->failed) return;
    for (int64_t i = 0; i < rows.count; i++)
        lw_statistics_add(&statistics, lw_matrix_rows(labels->values, rows.at[i], 1));
    lw_statistics_finish(&statistics);
    targets->means = statistics.means;
    targets->scales = statistics.deviations;
}

lw_targets lw_targets_of(const lw_labels *labels, lw_items rows, lw_targets_form form,
                         lw_pool *pool) {
    int64_t n = rows.count, count = 0, *column_of = LW_NEW(pool, int64_t, labels->columns);
    lw_targets t = {.columns = LW_NEW(pool, int64_t, labels->columns),
                    .means = LW_NEW(pool, double, labels->columns),
                    .scales = LW_NEW(pool, double, labels->columns),
                    .classes = labels->classes ? LW_NEW(pool, int64_t, n) : NULL};
    if (labels->values.data) describe_values(labels, rows, &t, pool);
    if (pool->failed) return t;
    if (labels->classes && !labels->values.data) describe_classes(labels, rows, &t);

    double norm = 0;
    for (int64_t j = 0; j < labels->columns; j++) {
        if (t.scales[j] == 0) continue;
        norm = hypot(norm, t.scales[j]);
        t.means[count] = t.means[j];
        t.scales[count] = t.scales[j];
        t.columns[column_of[j] = count++] = j;
    }
    bool alike = form.balance || labels->task == LW_REGRESS;
    for (int64_t j = 0; j < count; j++)
        t.scales[j] = sqrt((double)n) * (alike ? t.scales[j] * sqrt((double)count) : norm);
    for (int64_t i = 0; labels->classes && t.classes && i < n; i++)
        t.classes[i] = column_of[labels->classes[rows.at[i]]];

    t.y = form.implicit && !labels->values.data ? lw_matrix_over(NULL, LW_FLOAT64, n, count)
                                                : lw_matrix_new(pool, LW_FLOAT64, n, count);
    for (int64_t i = 0; t.y.data && i < n; i++)
        for (int64_t j = 0; j < count; j++)
            lw_matrix_set(t.y, i, j,
                          (lw_labels_value(labels, rows.at[i], t.columns[j]) - t.means[j]) /
                              t.scales[j]);
    return t;
}

int64_t lw_targets_choose(const lw_targets *targets, lw_matrix predictions, int64_t row) {
    int64_t choice = 0;
    double top = -INFINITY;
    for (int64_t j = 0; j < predictions.columns; j++) {
        double value = lw_targets_value(targets, j, lw_matrix_get(predictions, row, j));
        if (value > top + 1e-9) top = value, choice = j;
    }
    return choice;
}

double lw_targets_error(const lw_targets *targets, lw_matrix predictions, double *losses) {
    double n = (double)predictions.rows, sum = 0;
    for (int64_t i = 0; i < predictions.rows; i++) {
        double loss =
            targets->classes && lw_targets_choose(targets, predictions, i) != targets->classes[i];
        for (int64_t j = 0; !targets->classes && j < predictions.columns; j++)
            loss += n * pow(lw_matrix_get(predictions, i, j) - lw_targets_get(targets, i, j), 2);
        if (losses) losses[i] = loss;
        sum += loss;
    }
    return sum / n;
}

void lw_targets_subtract(const lw_targets *targets, lw_matrix residuals) {
    for (int64_t i = 0; i < residuals.rows; i++)
        for (int64_t j = 0; j < residuals.columns; j++)
            lw_matrix_set(residuals, i, j,
                          lw_targets_get(targets, i, j) - lw_matrix_get(residuals, i, j));
}

lw_matrix lw_targets_uncentred(const lw_targets *targets, lw_pool *pool) {
    lw_matrix y = targets->y, whole = lw_matrix_new(pool, LW_FLOAT64, y.rows, y.columns);
    double norm = 1;
    for (int64_t j = 0; j < y.columns; j++)
        norm = hypot(norm, sqrt((double)y.rows) * targets->means[j] / targets->scales[j]);
    for (int64_t i = 0; whole.data && i < y.rows; i++)
        for (int64_t j = 0; j < y.columns; j++)
            lw_matrix_set(whole, i, j,
                          (lw_matrix_get(y, i, j) + targets->means[j] / targets->scales[j]) / norm);
    return whole;
}
