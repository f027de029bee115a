#include "analysis/verdict/refine.h"

#include <math.h>

#include "base/error.h"
#include "data/folds.h"
#include "data/moments.h"
#include "kernel/ridge/held_out.h"
#include "linalg/blas.h"
#include "linalg/lapack.h"
#include "linalg/logistic.h"

enum { FOLDS = 3, PENALTIES = 5 };

static bool is_logistic(const lw_analysis_method *method, const lw_subsample *drawn) {
    return drawn->targets.classes && method->kernel != LW_KERNEL_PRECOMPUTED;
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

static lw_status logistic_probe(const lw_subsample *drawn, lw_sample sample, lw_job *job,
                                lw_pool *pool, double *losses, lw_error *err) {
    int64_t n = sample.count, *predicted = LW_NEW(pool, int64_t, n), fewest = n + 1;
    lw_partition folds =
        lw_folds_split(&drawn->groups, (lw_strata){drawn->targets.classes}, FOLDS, job->seed, pool);
    lw_logistic problem = {.classes = drawn->targets.classes,
                           .class_count = drawn->y.columns,
                           .intercept = true,
                           .tolerance = 1e-2,
                           .steps = 60,
                           .folds = (int)folds.count,
                           .fold = folds.of,
                           .job = job};
    LW_TRY(read_features(&sample, job, pool, &problem.x, err));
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

static lw_status ridge_probe(const lw_subsample *drawn, lw_sample sample, lw_job *job,
                             lw_pool *pool, double *losses, lw_error *err) {
    const lw_targets *targets = &drawn->targets;
    lw_matrix predicted = lw_matrix_new(pool, LW_FLOAT64, targets->y.rows, targets->y.columns);
    if (pool->failed) return lw_fail_memory(err);
    if (sample.kernel != LW_KERNEL_PRECOMPUTED) sample.kernel = LW_KERNEL_GAUSSIAN;
    lw_distances distances;
    lw_status status = lw_distances_compute(&sample, LW_FLOAT64, NULL, &distances, err);
    if (status == LW_OK)
        status = lw_ridge_held_out_linear(distances.pairs, targets->y, &drawn->groups, job,
                                          predicted, NULL, err);
    lw_distances_free(&distances);
    lw_targets_subtract(targets, predicted);
    lw_targets_error(targets, predicted, losses);
    return status;
}

static lw_status probe(const lw_analysis_method *method, const lw_subsample *drawn, int64_t index,
                       double *losses, lw_error *err) {
    const lw_layer *layer = &drawn->data->layers->items[index];
    lw_cells cells;
    LW_LOCAL_POOL(pool);
    LW_TRY(lw_cells_open(&cells, layer->array, err));
    lw_sample sample = lw_method_sample(method, &cells, layer->name, drawn->rows);
    sample.scaling = LW_STANDARDIZED;
    lw_status status = (is_logistic(method, drawn) ? logistic_probe : ridge_probe)(
        drawn, sample, method->job, &pool, losses, err);
    lw_cells_close(&cells);
    lw_job_advance(method->job, 1);
    return status;
}

/* The cost of the ridge probe grows with the cube of the rows, and that of many classes with the
 * square, so those take no more rows than the score did. */
static lw_status choose_rows(lw_row_plan *plan, const lw_analysis_method *method, int64_t samples,
                             lw_subsample *drawn, lw_error *err) {
    *drawn = plan->repeats->scored;
    if (!method->solver.landmarks && (samples <= drawn->rows.count || !is_logistic(method, drawn) ||
                                      plan->source.sampling.kind == LW_DRAW_CLASSES))
        return LW_OK;
    LW_TRY(lw_plan_resample(plan, samples, drawn, err));
    return lw_subsample_has_task(drawn)
               ? LW_OK
               : lw_fail(err, LW_ERR_DATA,
                         "so few rows hold no task to refine on; raise --refine-samples");
}

/* The loser ties only if neither the score nor the probe finds it worse. */
static void decide(lw_verdict *verdict, double *const losses[2], int64_t n) {
    lw_moments gain = {0};
    for (int64_t i = 0; i < n; i++) lw_moments_add(&gain, losses[0][i] - losses[1][i]);
    bool close = fabs(gain.mean) <= 2 * lw_moments_deviation(&gain) / sqrt((double)n);
    int64_t first = verdict->best, second = verdict->second;
    if (gain.mean > 1e-12) verdict->best = second, verdict->second = first;
    verdict->layers[first].tied = verdict->best == second && close;
    verdict->layers[second].tied &= verdict->best == first && close;
}

lw_status lw_refine(lw_row_plan *plan, int64_t samples, lw_verdict *verdict,
                    lw_refinement *refinement, lw_error *err) {
    const lw_analysis_method *method = verdict->method;
    *refinement = (lw_refinement){.layers = {verdict->best, verdict->second}};
    if (verdict->second < 0) return LW_OK;
    lw_subsample drawn;
    LW_TRY(choose_rows(plan, method, samples, &drawn, err));
    int64_t n = refinement->samples = drawn.rows.count;
    refinement->probe = is_logistic(method, &drawn) ? "logistic" : "ridge";
    double *losses[] = {LW_NEW(&plan->pool, double, n), LW_NEW(&plan->pool, double, n)};
    if (plan->pool.failed) return lw_fail_memory(err);
    lw_job_stage(method->job, "refining", 2);
    for (int i = 0; i < 2; i++) {
        LW_TRY(probe(method, &drawn, refinement->layers[i], losses[i], err));
        for (int64_t row = 0; row < n; row++) refinement->errors[i] += losses[i][row];
        refinement->errors[i] /= (double)n;
    }
    decide(verdict, losses, n);
    return LW_OK;
}
