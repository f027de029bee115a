#include "analysis/score/metrics.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"

/* From this share of one class on, plain accuracy would hardly notice the others. */
static const double LOPSIDED = 0.75;

static const char *const NAMES[][2] = {{"accuracy", "accuracy"},
                                       {"balanced_accuracy", "balanced accuracy"},
                                       {"r2", "R²"},
                                       {"average_precision", "average precision"}};

const char *lw_metric_key(lw_score_metric metric) {
    return NAMES[metric][0];
}

const char *lw_metric_title(lw_score_metric metric) {
    return NAMES[metric][1];
}

lw_status lw_metric_choose(const lw_labels *labels, int given, bool balance,
                           lw_score_metric *metric, lw_error *err) {
    for (int64_t j = 0; labels->classes && j < labels->columns; j++)
        balance |= (double)labels->counts[j] > LOPSIDED * (double)labels->rows;
    *metric = given >= 0                      ? (lw_score_metric)given
              : labels->task == LW_REGRESS    ? LW_R2
              : labels->task == LW_MULTILABEL ? LW_AVERAGE_PRECISION
              : balance                       ? LW_BALANCED_ACCURACY
                                              : LW_ACCURACY;
    if (labels->classes || *metric == LW_R2 ||
        (*metric == LW_AVERAGE_PRECISION && labels->task == LW_MULTILABEL))
        return LW_OK;
    return lw_fail(
        err, LW_ERR_ARGUMENT,
        "--metric %s does not suit %s; leave it out, or say with --task what the labels are",
        lw_metric_key(*metric), labels->description);
}

lw_predictions lw_predictions_new(lw_score_metric metric, const lw_targets *targets,
                                  lw_pool *pool) {
    int64_t n = targets->y.rows, columns = targets->y.columns,
            kept = metric == LW_ACCURACY ? 1 : columns;
    lw_predictions p = {metric, targets, .size = columns + n * kept};
    p.squares = p.numbers = LW_NEW(pool, double, p.size);
    p.classes = metric <= LW_BALANCED_ACCURACY ? LW_NEW(pool, int64_t, n) : NULL;
    if (p.numbers) p.values = lw_matrix_over(p.numbers + columns, LW_FLOAT64, n, kept);
    return p;
}

void lw_predictions_take(lw_predictions *p, lw_items positions, lw_matrix block) {
    for (int64_t k = 0; k < positions.count; k++) {
        int64_t i = positions.at[k];
        for (int64_t j = 0; j < block.columns; j++)
            p->squares[j] += pow(lw_targets_get(p->targets, i, j) - lw_matrix_get(block, k, j), 2);
        if (p->metric == LW_ACCURACY)
            lw_matrix_set(p->values, i, 0, (double)lw_targets_choose(p->targets, block, k));
    }
    if (p->metric != LW_ACCURACY && block.data != p->values.data)
        lw_items_scatter(block, positions, p->values);
}

/* Least squares predicts a class's share p plus f, and (f - m/2) / p is the discriminant of equally
 * likely classes, with m the mean of f within the class: the nearest class mean, in the metric of
 * the total covariance. Dividing by the share alone would put the threshold into the noise of the
 * common class. */
lw_decision lw_decision_of(lw_score_metric metric, const lw_targets *targets, lw_matrix predictions,
                           lw_pool *pool) {
    if (metric == LW_ACCURACY) return (lw_decision){targets->scales, targets->means};
    int64_t columns = predictions.columns;
    lw_decision d = {LW_NEW(pool, double, columns), LW_NEW(pool, double, columns)};
    double *counts = LW_NEW(pool, double, columns);
    for (int64_t i = 0; !pool->failed && i < predictions.rows; i++) {
        counts[targets->classes[i]]++;
        d.offsets[targets->classes[i]] += lw_matrix_get(predictions, i, targets->classes[i]);
    }
    for (int64_t j = 0; !pool->failed && j < columns; j++) {
        d.slopes[j] = counts[j] > 0 ? targets->scales[j] * (double)predictions.rows / counts[j] : 0;
        d.offsets[j] =
            counts[j] > 0 ? -d.slopes[j] * fmax(d.offsets[j] / counts[j], 0) / 2 : -INFINITY;
    }
    return d;
}

int64_t lw_decide(lw_decision decision, lw_matrix predictions, int64_t row) {
    return lw_targets_choose(&(lw_targets){.means = decision.offsets, .scales = decision.slopes},
                             predictions, row);
}

void lw_predictions_decide(lw_predictions *p, lw_pool *pool) {
    if (!p->classes) return;
    lw_decision decision = lw_decision_of(p->metric, p->targets, p->values, pool);
    for (int64_t i = 0; !pool->failed && i < p->values.rows; i++)
        p->classes[i] = p->metric == LW_ACCURACY ? (int64_t)lw_matrix_get(p->values, i, 0)
                                                 : lw_decide(decision, p->values, i);
}

static double accuracy(lw_predictions *p, double *chance, double *influence, lw_pool *pool) {
    const int64_t *truth = p->targets->classes;
    int64_t n = p->values.rows, columns = p->targets->y.columns;
    double *counts = LW_NEW(pool, double, columns), *hits = LW_NEW(pool, double, columns);
    if (pool->failed) return NAN;
    bool balanced = p->metric == LW_BALANCED_ACCURACY;
    for (int64_t i = 0; i < n; i++) {
        counts[truth[i]]++;
        hits[truth[i]] += p->classes[i] == truth[i];
    }
    double present = 0, largest = 0, all = 0, recalls = 0;
    for (int64_t j = 0; j < columns; j++) {
        present += counts[j] > 0;
        largest = fmax(largest, counts[j]);
        all += hits[j];
        recalls += hits[j] / fmax(counts[j], 1);
    }
    for (int64_t i = 0; i < n; i++) {
        double hit = p->classes[i] == truth[i], count = counts[truth[i]];
        influence[i] = balanced ? (hit - hits[truth[i]] / count) / (present * count)
                                : (hit - all / (double)n) / (double)n;
    }
    for (int64_t j = 0; balanced && j < columns; j++)
        if (counts[j] > 0 && hits[j] == counts[j])
            p->unseen_error = fmax(p->unseen_error, 1 / (present * (counts[j] + 2)));
    *chance = balanced ? 1 / present : largest / (double)n;
    return balanced ? recalls / present : all / (double)n;
}

/* The mean over the columns. */
static double r2(const lw_predictions *p, double *influence, lw_pool *pool) {
    int64_t columns = p->values.columns;
    double score = 0, *totals = LW_NEW(pool, double, columns);
    if (!totals) return NAN;
    for (int64_t i = 0; i < p->values.rows; i++)
        for (int64_t j = 0; j < columns; j++) totals[j] += pow(lw_targets_get(p->targets, i, j), 2);
    for (int64_t j = 0; j < columns; j++)
        score += (1 - p->squares[j] / totals[j]) / (double)columns;
    for (int64_t i = 0; i < p->values.rows; i++)
        for (int64_t j = 0; j < columns; j++) {
            double y = lw_targets_get(p->targets, i, j), miss = y - lw_matrix_get(p->values, i, j);
            influence[i] +=
                (p->squares[j] / totals[j] * y * y - miss * miss) / (totals[j] * (double)columns);
        }
    return score;
}

typedef struct {
    double value, rank, precision; /* rows that tie share the rank of the last */
    int64_t row;
    bool positive;
} ranked_row;

static int by_value(const void *first, const void *second) {
    const ranked_row *a = first, *b = second;
    if (a->value != b->value) return a->value < b->value ? 1 : -1;
    return (a->row > b->row) - (a->row < b->row);
}

/* The mean over the positive rows of the precision at each, as scikit-learn has it. A row bears on
 * its own precision, and on that of every positive row at or below it. */
static double precision_of_label(ranked_row *rows, int64_t n, double positives, double *influence) {
    double found = 0, score = 0, inverse_ranks = 0, precisions = 0;
    qsort(rows, n, sizeof *rows, by_value);
    for (int64_t first = 0, end; first < n; first = end) {
        for (end = first; end < n && rows[end].value == rows[first].value; end++)
            found += rows[end].positive;
        for (ranked_row *row = rows + first; row < rows + end; row++) {
            row->rank = (double)end;
            row->precision = found / row->rank;
            score += row->positive * row->precision / positives;
        }
    }
    for (int64_t i = n - 1, counted = n; i >= 0; i--) {
        for (; counted > 0 && rows[counted - 1].rank >= rows[i].rank; counted--) {
            const ranked_row *below = &rows[counted - 1];
            inverse_ranks += below->positive / below->rank;
            precisions += below->positive * below->precision / below->rank;
        }
        double own = rows[i].positive * (rows[i].precision - score + inverse_ranks);
        influence[rows[i].row] += (own - precisions) / positives;
    }
    return score;
}

/* The mean over the labels; of two classes, the second counts alone. */
static double average_precision(const lw_predictions *p, double *chance, double *influence,
                                lw_pool *pool) {
    const lw_targets *targets = p->targets;
    int64_t n = p->values.rows;
    ranked_row *rows = LW_NEW(pool, ranked_row, n);
    double score = 0, labels = 0;
    for (int64_t j = targets->classes && p->values.columns == 2; rows && j < p->values.columns;
         j++) {
        double positives = 0;
        for (int64_t i = 0; i < n; i++) {
            rows[i] = (ranked_row){.value = lw_matrix_get(p->values, i, j), .row = i};
            rows[i].positive =
                targets->classes
                    ? targets->classes[i] == j
                    : lw_targets_value(targets, j, lw_matrix_get(targets->y, i, j)) > 0.5;
            positives += rows[i].positive;
        }
        if (positives == 0) continue;
        score += precision_of_label(rows, n, positives, influence);
        *chance += positives / (double)n;
        labels++;
    }
    labels = fmax(labels, 1);
    for (int64_t i = 0; i < n; i++) influence[i] /= labels;
    *chance /= labels;
    return score / labels;
}

double lw_metric_evaluate(lw_predictions *predictions, double *chance, double *influence,
                          lw_pool *pool) {
    *chance = 0;
    if (predictions->metric == LW_R2) return r2(predictions, influence, pool);
    double score = predictions->classes ? accuracy(predictions, chance, influence, pool)
                                        : average_precision(predictions, chance, influence, pool);
    if (score > 1 - 1e-12)
        predictions->unseen_error =
            fmax(predictions->unseen_error, 1 / (double)(predictions->values.rows + 2));
    return score;
}
