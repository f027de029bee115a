/* From held-out predictions to a score, and to each row's part in its error. */
#ifndef LW_ANALYSIS_SCORE_METRICS_H
#define LW_ANALYSIS_SCORE_METRICS_H

#include "analysis/rows/targets.h"

typedef enum { LW_ACCURACY, LW_BALANCED_ACCURACY, LW_R2, LW_AVERAGE_PRECISION } lw_score_metric;

#define LW_METRIC_WORDS "accuracy|balanced_accuracy|r2|average_precision"

/* Its key in a result, and what a sentence calls it. */
const char *lw_metric_key(lw_score_metric metric);
const char *lw_metric_title(lw_score_metric metric);

/* The default for these labels, or the `given` metric (from 0) if it suits them. */
lw_status lw_metric_choose(const lw_labels *labels, int given, bool balance,
                           lw_score_metric *metric, lw_error *err);

/* Predictions as they come in, block by block. Processes that share the rows add up `numbers`. */
typedef struct {
    lw_score_metric metric;
    const lw_targets *targets;
    double *numbers;
    int64_t size;
    double *squares;  /* among the numbers: each column's sum of squared residuals */
    lw_matrix values; /* likewise, in the targets' units; for plain accuracy only the class */
    int64_t *classes; /* for both accuracies, after lw_predictions_decide; -1 is none */

    /* After lw_metric_evaluate. Rows without a miss have no influence, yet do not show that there
     * is none. This is about what one miss would cost in the smallest such class, or among all
     * rows. */
    double unseen_error;
} lw_predictions;

/* All zero, which is guessing. Fails only through the pool. */
lw_predictions lw_predictions_new(lw_score_metric metric, const lw_targets *targets, lw_pool *pool);

/* Takes a row of `block` for each of the positions. */
void lw_predictions_take(lw_predictions *predictions, lw_items positions, lw_matrix block);

/* The class of a row of predictions is the column of the largest slope × value + offset. */
typedef struct {
    double *slopes, *offsets;
} lw_decision;

/* For either accuracy, from held-out predictions. Fails only through the pool, as does the last. */
lw_decision lw_decision_of(lw_score_metric metric, const lw_targets *targets, lw_matrix predictions,
                           lw_pool *pool);
int64_t lw_decide(lw_decision decision, lw_matrix predictions, int64_t row);

/* Fills in the classes, if the metric has them, once all predictions are taken. */
void lw_predictions_decide(lw_predictions *predictions, lw_pool *pool);

/* Returns the score, and writes that of guessing to `*chance`. `influence` gets, for each row, the
 * score's derivative by that row's weight: these add up to 0, and their squares to its variance. */
double lw_metric_evaluate(lw_predictions *predictions, double *chance, double *influence,
                          lw_pool *pool);

#endif
