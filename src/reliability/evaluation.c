#include "reliability/evaluation.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "kernel/ridge/calibration.h"

typedef struct {
    double uncertainty, loss;
    int64_t row;
} ranked_loss;

static int by_uncertainty(const void *first, const void *second) {
    const ranked_loss *a = first, *b = second;
    if (a->uncertainty != b->uncertainty) return a->uncertainty < b->uncertainty ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* 1 for a wrong class, or the squared error. */
static double loss_of(const lw_local_task *task, const lw_answers *guess, const lw_answers *truth,
                      int64_t row) {
    if (task->has_classes) return truth->classes[row] != guess->classes[row];
    lw_matrix values = guess->values;
    double sum = 0;
    for (int64_t j = 0; j < values.columns; j++)
        sum += pow(lw_matrix_get(values, row, j) - lw_matrix_get(truth->values, row, j), 2) *
               lw_column_weight(task, j);
    return sum / (double)values.columns;
}

/* Sorts the rows, and shares the loss evenly among those of equal uncertainty, so that nothing
 * depends on their order. */
static void rank(ranked_loss *rows, int64_t count) {
    qsort(rows, count, sizeof *rows, by_uncertainty);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        double sum = 0;
        while (end < count && rows[end].uncertainty == rows[first].uncertainty)
            sum += rows[end++].loss;
        for (int64_t i = first; i < end; i++) rows[i].loss = sum / (double)(end - first);
    }
}

/* The chance that a mistake is less sure than a right answer, from the sum of its ranks
 * (the Mann-Whitney statistic). */
static double area_under_roc(const ranked_loss *rows, int64_t count, double mistakes) {
    double ranks = 0;
    if (mistakes == 0 || mistakes == (double)count) return NAN;
    for (int64_t i = 0; i < count; i++) ranks += rows[i].loss * (double)(i + 1);
    return (ranks - mistakes * (mistakes + 1) / 2) / (mistakes * ((double)count - mistakes));
}

static double as_error(const lw_local_task *task, double mean_loss) {
    return task->has_classes ? mean_loss : sqrt(mean_loss);
}

static void trace_curve(const lw_local_task *task, ranked_loss *rows, int64_t count, double total,
                        lw_rejection_curve *curve) {
    double sum = 0;
    rank(rows, count);
    for (int64_t share = 1, kept = 0; share <= LW_KEPT_SHARES; share++) {
        while (kept * LW_KEPT_SHARES < share * count) sum += rows[kept++].loss;
        curve->errors[share - 1] = as_error(task, sum / (double)kept);
    }
    curve->auroc = area_under_roc(rows, count, total);
}

lw_status lw_evaluate(const lw_local_task *task, const lw_estimates *estimates,
                      const lw_answers *truth, const lw_answers *predictions,
                      lw_evaluation *evaluation, lw_error *err) {
    LW_LOCAL_POOL(pool);
    ranked_loss *rows = LW_NEW(&pool, ranked_loss, estimates->rows),
                *by_margin = LW_NEW(&pool, ranked_loss, estimates->rows);
    if (pool.failed) return lw_fail_memory(err);
    lw_answers own = {.classes = estimates->classes, .values = estimates->mean};
    int64_t count = 0, columns = estimates->mean.columns;
    double total = 0, covered = 0, covered_90 = 0;
    for (int64_t row = 0; row < estimates->rows; row++) {
        if ((truth->known && !truth->known[row]) || isnan(estimates->uncertainty[row])) continue;
        double loss = loss_of(task, predictions ? predictions : &own, truth, row);
        by_margin[count] = (ranked_loss){-estimates->margins[row], loss, row};
        rows[count++] = (ranked_loss){estimates->uncertainty[row], loss, row};
        total += loss;
        for (int64_t j = 0; !task->has_classes && j < columns; j++) {
            double error = lw_matrix_get(truth->values, row, j) - lw_matrix_get(own.values, row, j);
            double deviation = sqrt(lw_matrix_get(estimates->variance, row, j));
            covered += fabs(error) <= 2 * deviation;
            covered_90 += lw_interval_covers(error, deviation);
        }
    }
    *evaluation = (lw_evaluation){count, as_error(task, total / (double)count),
                                  covered / (double)(count * columns),
                                  covered_90 / (double)(count * columns)};
    trace_curve(task, rows, count, total, &evaluation->by_uncertainty);
    if (task->has_classes) trace_curve(task, by_margin, count, total, &evaluation->by_p_value);
    return LW_OK;
}
