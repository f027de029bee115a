#include "chem/models/predictor.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "chem/models/network.h"
#include "data/statistics.h"
#include "kernel/ridge/posterior.h"

/* Rows of descriptors that a prediction holds at a time. */
enum { ROWS_AT_ONCE = 4096 };

static lw_status check_memory(const lw_molecule_model *model, int64_t molecules, lw_error *err) {
    const lw_chem_settings *settings = &model->settings;
    int64_t rows = molecules * settings->describe.copies;
    double features = (double)lw_layout_features(&model->layout), bytes = 0;
    double descriptors = 8 * features * (double)(rows + ROWS_AT_ONCE);
    if (lw_has_local_kernel(settings))
        bytes = lw_environments_memory(model->set) + lw_triangle_memory(model->set->count) +
                lw_ridge_memory(rows, 0, model->targets);
    else if (lw_has_kernel(settings))
        bytes = descriptors + lw_ridge_memory(rows, (int64_t)features, model->targets);
    else if (settings->learner == LW_LINEAR_RIDGE)
        bytes = 2 * descriptors + 16 * features * features;
    else if (settings->learner == LW_NETWORK)
        bytes = 8 * features * (double)(2 * molecules + ROWS_AT_ONCE);
    char what[64];
    snprintf(what, sizeof what, "learning from %" PRId64 " molecules", molecules);
    return lw_memory_check(bytes, what,
                           !lw_has_kernel(settings) ? "use fewer molecules or another --descriptor"
                           : rows > molecules       ? "lower --copies, or use --model network"
                                              : "use fewer molecules, or --model linear or network",
                           err);
}

static lw_status prepare_local_kernel(lw_molecule_model *model, lw_job *job, lw_error *err) {
    if (!lw_has_local_kernel(&model->settings)) return LW_OK;
    lw_environments *known;
    lw_items all = lw_items_range(&model->pool, 0, model->set->count);
    model->local = LW_NEW(&model->pool, lw_local_kernel, 1);
    if (model->pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_environments_compute(model->set, all, job, &model->pool, &known, err));
    *model->local = lw_local_kernel_over(known, all.count, job);
    return LW_OK;
}

/* Sets `known` and `features` from `items`. */
static lw_status describe_training_set(lw_molecule_model *model, lw_error *err) {
    model->known = model->items;
    if (model->local) return LW_OK;
    int64_t copies = model->settings.describe.copies;
    model->known = lw_items_range(&model->pool, 0, model->items.count * copies);
    return lw_describe_new(&model->layout, model->set, model->items, copies, LW_TO_LEARN,
                           &model->pool, &model->features, err);
}

lw_status lw_predictor_restore(lw_molecule_model *model, lw_error *err) {
    model->items = lw_items_range(&model->pool, 0, model->set->count);
    LW_TRY(prepare_local_kernel(model, NULL, err));
    return describe_training_set(model, err);
}

static lw_ridge_rows kernel_over_rows(const lw_molecule_model *model) {
    bool gaussian = model->settings.learner == LW_GAUSSIAN_RIDGE;
    return lw_ridge_over_rows(gaussian ? LW_SQUARED_EUCLIDEAN : LW_MANHATTAN, model->features);
}

/* Without --baseline there are no columns, and the linear model is the mean alone. */
static lw_matrix count_elements(const lw_molecule_model *model, const lw_molecules *set,
                                lw_items items, lw_pool *pool) {
    lw_matrix counts =
        lw_matrix_new(pool, LW_FLOAT64, items.count, lw_layout_elements(&model->layout));
    if (counts.data) lw_count_elements(&model->layout, set, items, counts);
    return lw_matrix_columns(counts, 0, model->settings.baseline ? counts.columns : 0);
}

/* Leaves in `targets` what the baseline does not explain. The baseline goes into `pool`. */
static lw_status fit_baseline(lw_molecule_model *model, lw_matrix targets, lw_pool *pool,
                              lw_error *err) {
    lw_matrix counts = count_elements(model, model->set, model->items, pool);
    lw_ridge_request request = {lw_items_range(pool, 0, targets.rows), targets, .lambda = 1e-7};
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_ridge_fit_linear(counts, request, pool, &model->baseline, err));
    lw_ridge_add_linear(&model->baseline, -1, counts, targets);
    return LW_OK;
}

/* Warns of targets that look like total energies, if the model has no baseline. */
static lw_status check_baseline(const lw_molecule_model *model, lw_chem_data *data, lw_error *err) {
    if (model->settings.baseline || model->settings.learner == LW_MEAN ||
        data->items.count < 2 * (lw_layout_elements(&model->layout) + 1))
        return LW_OK;
    lw_molecule_model trial = {
        .settings.baseline = true, .layout = model->layout, .set = data->set, .items = data->items};
    LW_LOCAL_POOL(pool);
    lw_matrix left = lw_matrix_raw(&pool, LW_FLOAT64, data->items.count, model->targets);
    if (pool.failed) return lw_fail_memory(err);
    lw_items_gather(data->targets, data->items, left);
    const double *before = lw_statistics_of(left, &pool).deviations;
    LW_TRY(fit_baseline(&trial, left, &pool, err));
    const double *after = lw_statistics_of(left, &pool).deviations;
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < left.columns; k++)
        if (after[k] < 0.01 * before[k])
            lw_note(&data->warnings,
                    "the numbers of atoms explain over 99.99%% of the "
                    "variance of '%s', as of a total energy; --baseline "
                    "is likely to lower the error a lot",
                    data->target_names[k]);
    return LW_OK;
}

lw_status lw_predictor_create(const lw_chem_settings *settings, lw_chem_data *data, int64_t largest,
                              lw_job *job, lw_molecule_model *model, lw_error *err) {
    *model = (lw_molecule_model){.settings = *settings,
                                 .set = data->set,
                                 .targets = data->targets.columns,
                                 .target_names = data->target_names};
    LW_TRY(
        lw_layout_for(&settings->describe, job->seed, data->set, data->items, &model->layout, err));
    LW_TRY(check_memory(model, largest, err));
    LW_TRY(check_baseline(model, data, err));
    return prepare_local_kernel(model, job, err);
}

/* Each copy of a molecule is a row, and they are held out together. */
static lw_status fit_ridge(lw_molecule_model *model, lw_matrix targets, const int64_t *groups,
                           lw_job *job, lw_pool *pool, lw_error *err) {
    const lw_chem_settings *settings = &model->settings;
    LW_TRY(describe_training_set(model, err));
    int64_t *row_groups = LW_NEW(pool, int64_t, model->known.count);
    lw_ridge_request request = {
        model->known,
        lw_matrix_raw(pool, LW_FLOAT64, model->known.count, targets.columns),
        row_groups,
        settings->width,
        settings->lambda,
        .one_lambda = true,
        .seed = model->layout.seed,
        .copies = settings->describe.copies};
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t row = 0; row < model->known.count; row++) {
        int64_t i = row / settings->describe.copies;
        lw_matrix_copy(lw_matrix_rows(request.targets, row, 1), lw_matrix_rows(targets, i, 1));
        row_groups[row] = groups ? groups[model->items.at[i]] : i;
    }
    if (settings->learner == LW_LINEAR_RIDGE)
        return lw_ridge_fit_linear(model->features, request, &model->pool, &model->ridge, err);
    lw_ridge_rows rows = kernel_over_rows(model);
    return lw_ridge_fit(model->local ? &model->local->kernel : &rows.kernel, request, job,
                        &model->pool, &model->ridge, err);
}

lw_status lw_predictor_fit(lw_molecule_model *model, const lw_chem_training *training, lw_job *job,
                           lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_matrix targets = lw_matrix_raw(&pool, LW_FLOAT64, training->items.count, model->targets);
    if (pool.failed) return lw_fail_memory(err);
    model->items = training->items;
    model->ridge = (lw_ridge){NAN, NAN};
    lw_items_gather(training->targets, training->items, targets);
    LW_TRY(fit_baseline(model, targets, &model->pool, err));
    if (model->settings.learner == LW_MEAN) return LW_OK;
    if (model->settings.learner == LW_NETWORK)
        return lw_chem_network_fit(model, training, targets, job, &pool, err);
    return fit_ridge(model, targets, training->groups, job, &pool, err);
}

/* One block of a prediction. `out` and `bars` have a row for each copy of each molecule. */
typedef struct {
    const lw_molecule_model *model;
    const lw_molecules *set;
    lw_items items;
    lw_job *job;
    lw_pool *pool;
    lw_matrix out, bars;
} prediction_block;

static lw_status apply_kernel(prediction_block *q, lw_ridge_kernel *kernel, lw_items asked,
                              lw_error *err) {
    const lw_molecule_model *model = q->model;
    if (q->pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_ridge_predict(kernel, &model->ridge, model->known, asked, q->job, q->out, err));
    if (!q->bars.data) return LW_OK;
    return lw_ridge_error_bars(kernel, &model->ridge, model->known, asked, q->job, q->bars, err);
}

static lw_status apply_learner(prediction_block *q, lw_error *err) {
    const lw_molecule_model *model = q->model;
    if (model->settings.learner == LW_MEAN) return LW_OK;
    if (model->local && q->set == model->set)
        return apply_kernel(q, &model->local->kernel, q->items, err);
    if (model->local) {
        lw_local_kernel local =
            lw_local_kernel_over(model->local->known, model->set->count, q->job);
        LW_TRY(lw_environments_compute(q->set, q->items, q->job, q->pool, &local.more, err));
        return apply_kernel(q, &local.kernel,
                            lw_items_range(q->pool, local.known_count, q->out.rows), err);
    }
    lw_ridge_rows rows = kernel_over_rows(model);
    LW_TRY(lw_describe_new(&model->layout, q->set, q->items, model->settings.describe.copies,
                           LW_TO_PREDICT, q->pool, &rows.more, err));
    if (model->settings.learner == LW_NETWORK)
        return lw_chem_network_apply(model, rows.more, q->pool, q->out, err);
    if (lw_has_kernel(&model->settings))
        return apply_kernel(q, &rows.kernel, lw_items_range(q->pool, rows.known.rows, q->out.rows),
                            err);
    lw_ridge_add_linear(&model->ridge, 1, rows.more, q->out);
    return LW_OK;
}

static void average_copies(lw_matrix rows, int64_t copies, lw_matrix out) {
    for (int64_t i = 0; i < rows.rows / copies; i++) {
        for (int64_t k = 0; k < rows.columns; k++) {
            double sum = 0;
            for (int64_t c = 0; c < copies; c++) sum += lw_matrix_get(rows, i * copies + c, k);
            lw_matrix_set(out, i, k, sum / (double)copies);
        }
    }
}

lw_status lw_predictor_apply(const lw_molecule_model *model, const lw_molecules *set,
                             lw_items items, lw_job *job, lw_matrix out, lw_matrix bars,
                             lw_error *err) {
    /* Each block of error bars factors the kernel matrix, so those blocks are large. */
    int64_t rows = bars.data ? LW_MAX(ROWS_AT_ONCE, 2 * model->known.count) : ROWS_AT_ONCE;
    int64_t copies = model->settings.describe.copies, step = LW_MAX(rows / copies, 1);
    for (int64_t first = 0; first < items.count; first += step) {
        LW_LOCAL_POOL(pool);
        prediction_block q = {model, set, lw_items_part(items, first, step), job, &pool};
        int64_t count = q.items.count;
        lw_matrix elements = count_elements(model, set, q.items, &pool);
        q.out = lw_matrix_new(&pool, LW_FLOAT64, count * copies, out.columns);
        if (bars.data) q.bars = lw_matrix_new(&pool, LW_FLOAT64, count * copies, out.columns);
        if (pool.failed) return lw_fail_memory(err);
        LW_TRY(apply_learner(&q, err));
        average_copies(q.out, copies, lw_matrix_rows(out, first, count));
        if (bars.data) average_copies(q.bars, copies, lw_matrix_rows(bars, first, count));
        lw_ridge_add_linear(&model->baseline, 1, elements, lw_matrix_rows(out, first, count));
        if (!lw_job_advance(job, bars.data ? 0 : count)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}

void lw_predictor_free_copy(lw_molecule_model *model) {
    lw_model_free(model->network);
    lw_pool_free(&model->pool);
}

void lw_predictor_free(lw_molecule_model *model) {
    if (model->local) lw_pool_free(&model->local->pool);
    lw_predictor_free_copy(model);
}

void lw_record_hyperparameters(const lw_ridge *ridge, json_t *object, bool *failed) {
    lw_json_set(object, "width", lw_json_real(ridge->width), failed);
    lw_json_set(object, "lambda", lw_json_real(ridge->lambda), failed);
}
