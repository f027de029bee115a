#include "analysis/score/score.h"

#include <math.h>

#include "analysis/score/significance.h"
#include "base/error.h"
#include "data/folds.h"
#include "kernel/ridge/held_out.h"
#include "kernel/ridge/streamed.h"

/* docs/method.md says what was measured for these. */
static const double QUANTILE = 0.5, INTERCEPT = 1, PENALTY = 0.1;
static const double LINEAR_PENALTY = 1; /* where it cannot be searched for */

/* float32 loses the distances once the rows' squared norms are this many times the width. */
static const double FLOAT32_REACH = 300;

static lw_status record(const lw_repeat *repeat, lw_predictions *predictions, lw_pool *pool,
                        lw_outcome *outcome, lw_error *err) {
    const lw_subsample *scored = &repeat->scored;
    lw_score *score = outcome->score;
    double *influence = LW_NEW(pool, double, scored->rows.count);
    if (!influence) return lw_fail_memory(err);
    score->value = lw_metric_evaluate(predictions, &score->chance, influence, pool);
    if (pool->failed) return lw_fail_memory(err);
    score->p_value = lw_significance(predictions, &scored->groups, &repeat->blocks, pool);
    for (int64_t i = 0; i < scored->rows.count; i++)
        outcome->influence[repeat->buckets[scored->groups.of[i]]] += influence[i];
    for (int64_t j = 0; j < outcome->targets; j++) outcome->target_scores[j] = NAN;
    for (int64_t j = 0; j < scored->targets.y.columns; j++) {
        score->squared_error += predictions->squares[j];
        if (outcome->targets)
            outcome->target_scores[scored->targets.columns[j]] = lw_predictions_r2(predictions, j);
    }
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

/* LW_ERR_NUMERIC says that the precision of the distances does not suffice. */
static lw_status residuals_from(const lw_subsample *scored, const lw_distances *distances,
                                bool overwrite, lw_matrix residuals, lw_error *err) {
    lw_matrix pairs = distances->pairs;
    double width;
    bool skipped_zeros;
    LW_TRY(lw_width(distances, QUANTILE, &width, &skipped_zeros, err));
    if (pairs.type == LW_FLOAT32 && distances->mean_square > FLOAT32_REACH * width)
        return LW_ERR_NUMERIC;
    LW_LOCAL_POOL(pool);
    lw_matrix kernel = overwrite ? pairs : lw_matrix_raw(&pool, pairs.type, pairs.rows, pairs.rows);
    if (!kernel.data) return lw_fail_memory(err);
    lw_gram(pairs, width, kernel);
    return lw_ridge_invert(kernel, INTERCEPT, PENALTY)
               ? lw_ridge_held_out(kernel, scored->targets.y, &scored->groups, residuals, err)
               : lw_fail(err, LW_ERR_NUMERIC, "the kernel is not positive definite");
}

static lw_status find_residuals(const lw_analysis_method *method, const lw_subsample *scored,
                                const lw_sample *sample, const lw_distances *distances,
                                bool overwrite, lw_matrix residuals, lw_error *err) {
    if (!lw_kernel_has_width(sample->kernel))
        return lw_ridge_held_out_linear(distances->pairs, scored->targets.y, &scored->groups,
                                        method->job, residuals, NULL, err);
    lw_status status = residuals_from(scored, distances, overwrite, residuals, err);
    if (status != LW_ERR_NUMERIC || distances->pairs.type == LW_FLOAT64) return status;
    LW_TRY(lw_memory_check(8 * pow((double)sample->count, 2), "a score in float64",
                           "lower --samples", err));
    lw_distances precise;
    status = lw_distances_compute(sample, LW_FLOAT64, NULL, &precise, err);
    if (status == LW_OK) status = residuals_from(scored, &precise, true, residuals, err);
    lw_distances_free(&precise);
    return status;
}

/* A constant layer can only guess; held out, it would do worse by the shift of the mean. */
static lw_status score_exactly(const lw_analysis_method *method, const lw_repeat *repeat,
                               const lw_sample *sample, const lw_distances *distances,
                               bool overwrite, lw_pool *pool, lw_outcome *outcome, lw_error *err) {
    const lw_targets *targets = &repeat->scored.targets;
    lw_predictions predictions = lw_predictions_new(method->metric, targets, pool);
    lw_matrix predicted = lw_matrix_new(pool, LW_FLOAT64, targets->y.rows, targets->y.columns);
    lw_items all = lw_items_range(pool, 0, targets->y.rows);
    if (pool->failed) return lw_fail_memory(err);
    if (distances->scaling.features.varying > 0) {
        LW_TRY(
            find_residuals(method, &repeat->scored, sample, distances, overwrite, predicted, err));
        lw_targets_subtract(targets, predicted);
    }
    lw_predictions_take(&predictions, all, predicted);
    return record(repeat, &predictions, pool, outcome, err);
}

lw_status lw_score_exact(const lw_analysis_method *method, const lw_repeat *repeat,
                         const lw_sample *sample, const lw_distances *distances, bool overwrite,
                         lw_outcome *outcome, lw_error *err) {
    LW_LOCAL_POOL(pool);
    return score_exactly(method, repeat, sample, distances, overwrite, &pool, outcome, err);
}

static void fill_labels(void *context, lw_items positions, lw_matrix labels) {
    const lw_predictions *predictions = context;
    for (int64_t k = 0; k < positions.count; k++)
        for (int64_t j = 0; j < labels.columns; j++)
            lw_matrix_set(labels, k, j, lw_targets_get(predictions->targets, positions.at[k], j));
}

static void take_predictions(void *context, lw_items positions, lw_matrix predictions) {
    lw_predictions_take(context, positions, predictions);
}

/* For a kernel without a width: the variance in its feature space, half the mean distance. */
static double total_variance(lw_matrix pairs) {
    double sum = 0;
    for (int64_t i = 1; i < pairs.rows; i++)
        for (int64_t j = 0; j < i; j++) sum += lw_matrix_get(pairs, i, j);
    return sum > 0 ? sum / pow((double)pairs.rows, 2) : 1;
}

static lw_status score_streamed(const lw_analysis_method *method, const lw_repeat *repeat,
                                lw_landmarks *landmarks, lw_pool *pool, lw_outcome *outcome,
                                lw_error *err) {
    const lw_subsample *scored = &repeat->scored;
    lw_predictions predictions = lw_predictions_new(method->metric, &scored->targets, pool);
    lw_partition folds = lw_folds_split(&scored->groups, (lw_strata){scored->targets.classes},
                                        LW_STREAMED_FOLDS, method->job->seed, pool);
    if (pool->failed) return lw_fail_memory(err);
    lw_streamed_ridge ridge = {scored->rows.at,
                               &folds,
                               scored->targets.y.columns,
                               .penalty = PENALTY,
                               .fill_labels = fill_labels,
                               .take_predictions = take_predictions,
                               .context = &predictions,
                               .job = method->job,
                               .team = method->team};
    bool skipped_zeros;
    LW_TRY(lw_width(&landmarks->distances, QUANTILE, &ridge.width, &skipped_zeros, err));
    if (!lw_kernel_has_width(method->kernel)) {
        ridge.width = total_variance(landmarks->distances.pairs);
        ridge.penalty = LINEAR_PENALTY;
    }
    LW_TRY(lw_ridge_stream(&ridge, landmarks, err));
    lw_team_sum(method->team, predictions.numbers, predictions.size);
    return record(repeat, &predictions, pool, outcome, err);
}

lw_status lw_score_streamed(const lw_analysis_method *method, const lw_repeat *repeat,
                            lw_landmarks *landmarks, lw_outcome *outcome, lw_error *err) {
    LW_LOCAL_POOL(pool);
    return score_streamed(method, repeat, landmarks, &pool, outcome, err);
}
