/* Whether the rows that are doubted most are the ones that go wrong. */
#include <math.h>
#include <stdlib.h>

#include "reliability/outcome.h"

enum { SHARES = 100 };

typedef struct {
    double doubt, loss;
    int64_t row;
} ranked;

static int by_doubt(const void *first, const void *second) {
    const ranked *a = first, *b = second;
    if (a->doubt != b->doubt) return a->doubt < b->doubt ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* 1 for a wrong class, or the squared error. */
static double loss_of(const lw_local_task *task, const lw_outcome *outcome, const lw_answers *truth,
                      const lw_answers *predictions, int64_t row) {
    if (task->has_classes)
        return truth->classes[row] !=
               (predictions->known ? predictions->classes : outcome->classes)[row];
    lw_matrix values = predictions->known ? predictions->values : outcome->mean;
    double sum = 0;
    for (int64_t j = 0; j < values.columns; j++)
        sum += pow(lw_matrix_get(values, row, j) - lw_matrix_get(truth->values, row, j), 2) *
               lw_column_weight(task, j);
    return sum / (double)values.columns;
}

/* Sorts the rows, and shares the loss evenly among those of equal doubt, so that nothing depends on
 * their order. */
static void rank(ranked *rows, int64_t count) {
    qsort(rows, count, sizeof *rows, by_doubt);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        double sum = 0;
        while (end < count && rows[end].doubt == rows[first].doubt) sum += rows[end++].loss;
        for (int64_t i = first; i < end; i++) rows[i].loss = sum / (double)(end - first);
    }
}

/* The chance that a mistake is doubted more than a right answer, from the sum of its ranks. */
static double area_under_roc(const ranked *rows, int64_t count, double mistakes) {
    double ranks = 0;
    if (mistakes == 0 || mistakes == (double)count) return NAN;
    for (int64_t i = 0; i < count; i++) ranks += rows[i].loss * (double)(i + 1);
    return (ranks - mistakes * (mistakes + 1) / 2) / (mistakes * ((double)count - mistakes));
}

static double as_error(const lw_local_task *task, double mean_loss) {
    return task->has_classes ? mean_loss : sqrt(mean_loss);
}

static json_t *error_curve(const lw_local_task *task, const ranked *rows, int64_t count) {
    double errors[SHARES], sum = 0;
    for (int64_t share = 1, kept = 0; share <= SHARES; share++) {
        while (kept * SHARES < share * count) sum += rows[kept++].loss;
        errors[share - 1] = as_error(task, sum / (double)kept);
    }
    return lw_json_reals(errors, SHARES);
}

static double coverage(const lw_outcome *outcome, const lw_answers *truth, const ranked *rows,
                       int64_t count) {
    double inside = 0;
    for (int64_t i = 0; i < count; i++) {
        const double *mean = lw_matrix_row(outcome->mean, rows[i].row),
                     *variance = lw_matrix_row(outcome->variance, rows[i].row),
                     *label = lw_matrix_row(truth->values, rows[i].row);
        for (int64_t j = 0; j < outcome->mean.columns; j++)
            inside += fabs(label[j] - mean[j]) <= 2 * sqrt(variance[j]);
    }
    return inside / (double)(count * outcome->mean.columns);
}

void lw_outcome_evaluate(const lw_local_task *task, const lw_outcome *outcome,
                         const lw_answers *truth, const lw_answers *predictions, json_t *into,
                         bool *failed) {
    ranked *rows = lw_allocate(2 * outcome->rows, sizeof *rows);
    if (!rows) {
        *failed = true;
        return;
    }
    ranked *by_margin = rows + outcome->rows;
    int64_t count = 0;
    double total = 0, shares[SHARES];
    for (int64_t row = 0; row < outcome->rows; row++) {
        if (!truth->known[row] || isnan(outcome->doubt[row])) continue;
        double loss = loss_of(task, outcome, truth, predictions, row);
        by_margin[count] = (ranked){-outcome->margins[row], loss, row};
        rows[count++] = (ranked){outcome->doubt[row], loss, row};
        total += loss;
    }
    rank(rows, count);
    for (int i = 0; i < SHARES; i++) shares[i] = (i + 1.0) / SHARES;
    lw_json_set(into, "rows", json_integer(count), failed);
    lw_json_set(into, "error", lw_json_real(as_error(task, total / (double)count)), failed);
    lw_json_set(into, "kept", lw_json_reals(shares, SHARES), failed);
    lw_json_set(into, "error_kept", error_curve(task, rows, count), failed);
    lw_json_set(into, task->has_classes ? "auroc" : "coverage",
                lw_json_real(task->has_classes ? area_under_roc(rows, count, total)
                                               : coverage(outcome, truth, rows, count)),
                failed);
    if (task->has_classes && !predictions->known) {
        rank(by_margin, count);
        lw_json_set(into, "error_kept_by_p_value", error_curve(task, by_margin, count), failed);
        lw_json_set(into, "auroc_by_p_value", lw_json_real(area_under_roc(by_margin, count, total)),
                    failed);
    }
    free(rows);
}
