/* Settling the two best layers by a linear probe: a cross-validated logistic one for classes, and
 * otherwise, or where there are no features, the ridge probe. */
#include <math.h>

#include "analysis/measures/measures.h"
#include "base/error.h"
#include "base/random.h"
#include "data/moments.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"
#include "linalg/logistic.h"

enum { FOLDS = 3, PENALTIES = 5 };

static bool is_logistic(const lw_study *study) {
    return study->data.labels.classes && study->settings.kernel != LW_KERNEL_PRECOMPUTED;
}

/* Deals out whole groups, or else the rows of each class, in random order. */
static int64_t *deal_folds(const lw_study *study, const lw_repeat *drawn, const int64_t *classes,
                           int folds, lw_pool *pool) {
    int64_t n = drawn->count, *fold = LW_NEW(pool, int64_t, n), *order = LW_NEW(pool, int64_t, n);
    int64_t *dealt = LW_NEW(pool, int64_t, drawn->y.columns);
    if (pool->failed) return NULL;
    lw_random random = lw_random_stream(study->job.seed, "folds", 0);
    lw_random_permutation(&random, order, drawn->groups.count);
    for (int64_t i = 0; i < n; i++) {
        if (lw_study_is_grouped(study))
            fold[i] = order[drawn->groups.of[i]] % folds;
        else
            fold[order[i]] = (classes[order[i]] + dealt[classes[order[i]]]++) % folds;
    }
    return fold;
}

/* A penalised linear model sees its features only through their products. So where there are far
 * more features than rows, the Cholesky factor of the products serves in their place. */
static lw_status read_features(const lw_sample *sample, lw_job *job, lw_pool *pool, lw_matrix *x,
                               lw_error *err) {
    int64_t n = sample->count, columns = sample->cells->array->columns;
    bool wide = columns > 2 * n;
    LW_TRY(lw_memory_check(4.0 * (double)n * (double)(wide ? n : columns), "the probe of --refine",
                           "lower --refine-samples", err));
    lw_scaling scaling;
    LW_TRY(lw_scaling_measure(sample, pool, &scaling, err));
    lw_blocks b = lw_blocks_open(sample, &scaling, LW_FLOAT32, pool);
    *x = lw_matrix_new(pool, LW_FLOAT32, n, wide ? n : columns);
    if (pool->failed) return lw_fail_memory(err);
    while (lw_blocks_next(&b)) {
        if (wide)
            lw_multiply_self(1, b.block, LW_PLAIN, 1, *x);
        else
            lw_matrix_copy(lw_matrix_columns(*x, b.left, b.block.columns), b.block);
        if (!lw_job_advance(job, 0)) return lw_fail_cancelled(err);
    }
    if (!wide) return LW_OK;
    for (int64_t i = 0; i < n; i++)
        lw_matrix_set(*x, i, i, lw_matrix_get(*x, i, i) + 1e-3 * (double)columns);
    return lw_cholesky(*x) ? LW_OK
                           : lw_fail(err, LW_ERR_NUMERIC, "the probe's features broke down");
}

static lw_status logistic_probe(lw_study *study, const lw_repeat *drawn, lw_sample sample,
                                lw_pool *pool, double *losses, lw_error *err) {
    int64_t n = drawn->count, *predicted = LW_NEW(pool, int64_t, n), fewest = n + 1;
    lw_logistic problem = {.classes = lw_repeat_classes(drawn, pool),
                           .class_count = drawn->y.columns,
                           .intercept = true,
                           .tolerance = 1e-2,
                           .steps = 60,
                           .folds = (int)LW_MIN(FOLDS, drawn->groups.count),
                           .job = &study->job};
    sample.scaling = LW_STANDARDIZED;
    LW_TRY(read_features(&sample, &study->job, pool, &problem.x, err));
    problem.fold = deal_folds(study, drawn, problem.classes, problem.folds, pool);
    lw_matrix weights = lw_logistic_weights(&problem, pool);
    if (pool->failed) return lw_fail_memory(err);

    /* From a strong penalty down, each fit starting from the last, for as long as that helps. */
    for (int step = 0; step < PENALTIES; step++) {
        int64_t wrong = 0;
        problem.penalty = (double)sample.cells->array->columns * pow(10, -step);
        LW_TRY(lw_logistic_fit(&problem, weights, predicted, err));
        for (int64_t i = 0; i < n; i++) wrong += predicted[i] != problem.classes[i];
        if (wrong >= fewest && step > 1) break;
        if (wrong >= fewest) continue;
        fewest = wrong;
        for (int64_t i = 0; i < n; i++) losses[i] = predicted[i] != problem.classes[i];
    }
    return LW_OK;
}

static lw_status ridge_probe(lw_study *study, const lw_repeat *drawn, lw_sample sample,
                             double *losses, lw_error *err) {
    if (sample.kernel != LW_KERNEL_PRECOMPUTED)
        sample.kernel = LW_KERNEL_GAUSSIAN, sample.scaling = LW_STANDARDIZED;
    lw_widths widths = {.sample = sample, .job = &study->job};
    lw_type type = sample.kernel == LW_KERNEL_PRECOMPUTED ? LW_FLOAT64 : LW_FLOAT32;
    lw_status status = lw_distances_compute(&sample, type, NULL, &widths.distances, err);
    if (status == LW_OK) status = lw_ridge_probe(study, drawn, &widths, losses, err);
    lw_widths_free(&widths);
    return status;
}

static lw_status probe(lw_study *study, const lw_repeat *drawn, int64_t layer, double *losses,
                       lw_error *err) {
    lw_cells cells;
    lw_pool pool = {0};
    LW_TRY(lw_cells_open(&cells, study->data.layers->items[layer].array, err));
    lw_sample sample = lw_study_sample(study, &cells, layer, drawn->rows, drawn->count);
    lw_status status = is_logistic(study) ? logistic_probe(study, drawn, sample, &pool, losses, err)
                                          : ridge_probe(study, drawn, sample, losses, err);
    lw_pool_free(&pool);
    lw_cells_close(&cells);
    lw_job_advance(&study->job, 1);
    return status;
}

/* The loser is "tied" only if neither the analysis nor the probe finds it worse. */
static void settle(lw_study *study, double *const losses[2], int64_t n, lw_result *result) {
    const lw_layers *layers = study->data.layers;
    lw_moments gain = {0};
    for (int64_t i = 0; i < n; i++) lw_moments_add(&gain, losses[0][i] - losses[1][i]);
    bool close = fabs(gain.mean) <= 2 * lw_moments_deviation(&gain) / sqrt((double)n);
    int64_t first = study->best, second = study->second, loser = gain.mean > 1e-12 ? first : second;
    json_t *tied = lw_result_set(result, "tied", json_array());
    for (int64_t i = 0; i < layers->count; i++)
        if (!lw_layer_is_worse(study, i, first) &&
            ((i != first && i != second) || (i == loser && close)))
            lw_json_add(tied, lw_json_string(layers->items[i].name), &result->failed);
    study->best = first + second - loser;
    study->second = loser;
    lw_result_set(result, "best", lw_json_string(layers->items[study->best].name));
}

lw_status lw_study_refine(lw_study *study, lw_result *result, lw_error *err) {
    lw_result_set(result, "refined", json_null());
    if (study->second < 0) {
        lw_result_note(result, "fewer than two layers have signal, so there is nothing to refine");
        return LW_OK;
    }
    /* The cost of the ridge probe grows with the cube of the rows, and that of many classes with
     * the square, so those keep to the first subsample. */
    lw_repeat drawn = study->repeats[0], larger;
    bool too_large = study->solver.landmarks && study->settings.refine_samples < drawn.count;
    if (too_large || (is_logistic(study) && !study->sampling.whole_classes &&
                      study->settings.refine_samples > drawn.count)) {
        LW_TRY(lw_repeat_draw(study, study->settings.refine_samples, 0, &larger, err));
        bool usable = larger.y.columns > 0 && larger.groups.count > 1;
        if (too_large && !usable)
            return lw_fail(err, LW_ERR_DATA,
                           "so few rows hold no task to refine on; raise --refine-samples");
        if (usable) drawn = larger;
    }
    bool *failed = &result->failed;
    json_t *refined = lw_result_set(result, "refined", json_object());
    lw_json_set(refined, "probe", json_string(is_logistic(study) ? "logistic" : "ridge"), failed);
    lw_json_set(refined, "samples", json_integer(drawn.count), failed);
    json_t *entries = lw_json_set(refined, "layers", json_array(), failed);

    double *losses[2];
    lw_job_stage(&study->job, "refining", 2);
    for (int i = 0; i < 2; i++) {
        int64_t layer = i == 0 ? study->best : study->second;
        double sum = 0;
        losses[i] = LW_NEW(&study->pool, double, drawn.count);
        if (!losses[i]) return lw_fail_memory(err);
        LW_TRY(probe(study, &drawn, layer, losses[i], err));
        for (int64_t row = 0; row < drawn.count; row++) sum += losses[i][row];
        json_t *entry = lw_json_add(entries, json_object(), failed);
        lw_json_set(entry, "name", lw_json_string(study->data.layers->items[layer].name), failed);
        lw_json_set(entry, "error", lw_json_real(sum / (double)drawn.count), failed);
    }
    settle(study, losses, drawn.count, result);
    return LW_OK;
}
