#include "chem/models/predictor.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "chem/models/network.h"
#include "kernel/ridge/posterior.h"
#include "kernel/ridge/split.h"

/* Rows of descriptors that a prediction holds at a time. */
enum { ROWS_AT_ONCE = 4096 };

lw_status lw_predictor_check_memory(const lw_molecule_model *model, int64_t molecules,
                                    lw_error *err) {
    const lw_chem_settings *settings = &model->settings;
    int64_t rows = molecules * settings->describe.copies;
    double features = (double)lw_layout_features(&model->layout), bytes = 0;
    double descriptors = 8 * features * (double)(rows + ROWS_AT_ONCE);
    if (lw_has_local_kernel(settings))
        bytes = lw_surroundings_memory(model->set) + lw_triangle_memory(model->set->count) +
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

lw_status lw_predictor_prepare(lw_molecule_model *model, lw_job *job, lw_error *err) {
    if (!lw_has_local_kernel(&model->settings)) return LW_OK;
    lw_surrounded known;
    lw_items all = lw_items_range(&model->pool, 0, model->set->count);
    model->local = LW_NEW(&model->pool, lw_local_kernel, 1);
    if (model->pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_surroundings_compute(model->set, all, job, &model->pool, &known, err));
    *model->local = lw_local_kernel_over(known, job);
    return LW_OK;
}

static lw_status describe(const lw_molecule_model *model, const lw_molecules *set, lw_items items,
                          lw_purpose purpose, lw_pool *pool, lw_matrix *rows, lw_error *err) {
    int64_t copies = model->settings.describe.copies;
    *rows =
        lw_matrix_raw(pool, LW_FLOAT64, items.count * copies, lw_layout_features(&model->layout));
    if (pool->failed) return lw_fail_memory(err);
    return lw_describe(&model->layout, set, items, copies, purpose, *rows, err);
}

lw_status lw_predictor_recall(lw_molecule_model *model, lw_error *err) {
    model->known = model->items;
    if (model->local) return LW_OK;
    model->known =
        lw_items_range(&model->pool, 0, model->items.count * model->settings.describe.copies);
    return describe(model, model->set, model->items, LW_TO_LEARN, &model->pool, &model->features,
                    err);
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

/* Leaves in `targets` what the baseline does not explain. */
static lw_status fit_baseline(lw_molecule_model *model, lw_matrix targets, lw_pool *pool,
                              lw_error *err) {
    lw_matrix counts = count_elements(model, model->set, model->items, pool);
    lw_ridge_request problem = {lw_items_range(pool, 0, targets.rows), targets, .lambda = 1e-7};
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_ridge_fit_linear(counts, problem, &model->pool, &model->baseline, err));
    lw_ridge_add_linear(&model->baseline, -1, counts, targets);
    return LW_OK;
}

lw_status lw_predictor_check_baseline(const lw_molecule_model *model, lw_chem_data *data,
                                      lw_error *err) {
    if (model->settings.baseline || model->settings.learner == LW_MEAN ||
        data->items.count < 2 * (lw_layout_elements(&model->layout) + 1))
        return LW_OK;
    lw_molecule_model trial = {
        .settings.baseline = true, .layout = model->layout, .set = data->set, .items = data->items};
    lw_matrix all = lw_matrix_raw(&trial.pool, LW_FLOAT64, data->items.count, model->targets);
    lw_matrix left = lw_matrix_raw(&trial.pool, LW_FLOAT64, all.rows, all.columns);
    lw_matrix means = lw_matrix_raw(&trial.pool, LW_FLOAT64, 1, all.columns);
    lw_status status = trial.pool.failed ? lw_fail_memory(err) : LW_OK;
    if (status == LW_OK) {
        lw_items_gather(data->targets, data->items, all);
        lw_ridge_centre(all, means);
        lw_matrix_copy(left, all);
        status = fit_baseline(&trial, left, &trial.pool, err);
    }
    for (int64_t k = 0; status == LW_OK && k < all.columns; k++)
        if (lw_ridge_loss(lw_matrix_columns(left, k, 1), true) <
            1e-4 * lw_ridge_loss(lw_matrix_columns(all, k, 1), true))
            lw_chem_warn(data, lw_json_format("the numbers of atoms explain over 99.99%% of the "
                                              "variance of '%s', as of a total energy; --baseline "
                                              "is likely to lower the error a lot",
                                              data->target_names[k]));
    lw_pool_free(&trial.pool);
    return status;
}

/* Each copy of a molecule is a row, and they are held out together. */
static lw_status fit_ridge(lw_molecule_model *model, lw_matrix targets, const int64_t *groups,
                           lw_job *job, lw_pool *pool, lw_error *err) {
    const lw_chem_settings *settings = &model->settings;
    LW_TRY(lw_predictor_recall(model, err));
    int64_t *row_groups = LW_NEW(pool, int64_t, model->known.count);
    lw_ridge_request problem = {
        model->known,
        lw_matrix_raw(pool, LW_FLOAT64, model->known.count, targets.columns),
        row_groups,
        settings->width,
        settings->lambda,
        .seed = model->layout.seed,
        .copies = settings->describe.copies};
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t row = 0; row < model->known.count; row++) {
        int64_t i = row / settings->describe.copies;
        lw_matrix_copy(lw_matrix_rows(problem.targets, row, 1), lw_matrix_rows(targets, i, 1));
        row_groups[row] = groups ? groups[model->items.at[i]] : i;
    }
    if (settings->learner == LW_LINEAR_RIDGE)
        return lw_ridge_fit_linear(model->features, problem, &model->pool, &model->ridge, err);
    lw_ridge_rows rows = kernel_over_rows(model);
    return lw_ridge_fit(model->local ? &model->local->kernel : &rows.kernel, problem, job,
                        &model->pool, &model->ridge, err);
}

static lw_status fit(lw_molecule_model *model, const lw_chem_lesson *lesson, lw_job *job,
                     lw_pool *pool, lw_error *err) {
    lw_matrix targets = lw_matrix_raw(pool, LW_FLOAT64, lesson->items.count, model->targets);
    if (pool->failed) return lw_fail_memory(err);
    model->items = lesson->items;
    model->ridge = (lw_ridge){NAN, NAN};
    lw_items_gather(lesson->targets, lesson->items, targets);
    LW_TRY(fit_baseline(model, targets, pool, err));
    if (model->settings.learner == LW_MEAN) return LW_OK;
    if (model->settings.learner == LW_NETWORK)
        return lw_chem_network_fit(model, lesson, targets, job, pool, err);
    return fit_ridge(model, targets, lesson->groups, job, pool, err);
}

lw_status lw_predictor_fit(lw_molecule_model *model, const lw_chem_lesson *lesson, lw_job *job,
                           lw_error *err) {
    lw_pool pool = {0};
    lw_status status = fit(model, lesson, job, &pool, err);
    lw_pool_free(&pool);
    return status;
}

/* One block of a prediction. `out` and `bars` have a row for each copy of each molecule. */
typedef struct {
    const lw_molecule_model *model;
    const lw_molecules *set;
    lw_items items;
    lw_job *job;
    lw_matrix out, bars;
    lw_pool pool;
} query;

static lw_status ask_kernel(query *q, lw_ridge_kernel *kernel, lw_items asked, lw_error *err) {
    const lw_molecule_model *model = q->model;
    if (q->pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_ridge_predict(kernel, &model->ridge, model->known, asked, q->job, q->out, err));
    if (!q->bars.data) return LW_OK;
    return lw_ridge_error_bars(kernel, &model->ridge, model->known, asked, q->job, q->bars, err);
}

static lw_status ask_local_kernel(query *q, lw_error *err) {
    if (q->set == q->model->set) return ask_kernel(q, &q->model->local->kernel, q->items, err);
    lw_local_kernel local = lw_local_kernel_over(q->model->local->known, q->job);
    LW_TRY(lw_surroundings_compute(q->set, q->items, q->job, &q->pool, &local.more, err));
    return ask_kernel(q, &local.kernel, lw_items_range(&q->pool, local.known.count, q->items.count),
                      err);
}

static lw_status ask_learner(query *q, lw_error *err) {
    const lw_molecule_model *model = q->model;
    if (model->settings.learner == LW_MEAN) return LW_OK;
    if (model->local) return ask_local_kernel(q, err);
    lw_ridge_rows rows = kernel_over_rows(model);
    LW_TRY(describe(model, q->set, q->items, LW_TO_PREDICT, &q->pool, &rows.more, err));
    if (model->settings.learner == LW_NETWORK)
        return lw_chem_network_apply(model, rows.more, &q->pool, q->out, err);
    if (lw_has_kernel(&model->settings))
        return ask_kernel(q, &rows.kernel,
                          lw_items_range(&q->pool, rows.known.rows, rows.more.rows), err);
    lw_ridge_add_linear(&model->ridge, 1, rows.more, q->out);
    return LW_OK;
}

static void average_copies(lw_matrix rows, lw_matrix out) {
    int64_t copies = rows.rows / out.rows;
    for (int64_t i = 0; i < out.rows; i++)
        lw_ridge_centre(lw_matrix_rows(rows, i * copies, copies), lw_matrix_rows(out, i, 1));
}

static lw_status answer(query *q, lw_matrix out, lw_matrix bars, lw_error *err) {
    int64_t rows = q->items.count * q->model->settings.describe.copies;
    lw_matrix counts = count_elements(q->model, q->set, q->items, &q->pool);
    q->out = lw_matrix_new(&q->pool, LW_FLOAT64, rows, out.columns);
    if (bars.data) q->bars = lw_matrix_new(&q->pool, LW_FLOAT64, rows, out.columns);
    if (q->pool.failed) return lw_fail_memory(err);
    LW_TRY(ask_learner(q, err));
    average_copies(q->out, out);
    if (bars.data) average_copies(q->bars, bars);
    lw_ridge_add_linear(&q->model->baseline, 1, counts, out);
    return LW_OK;
}

lw_status lw_predictor_apply(const lw_molecule_model *model, const lw_molecules *set,
                             lw_items items, lw_job *job, lw_matrix out, lw_matrix bars,
                             lw_error *err) {
    /* Each block of error bars factors the kernel matrix, so those blocks are large. */
    int64_t rows = bars.data ? LW_MAX(ROWS_AT_ONCE, 2 * model->known.count) : ROWS_AT_ONCE;
    int64_t step = LW_MAX(rows / model->settings.describe.copies, 1);
    lw_status status = LW_OK;
    for (int64_t first = 0; status == LW_OK && first < items.count; first += step) {
        query q = {model, set, lw_items_part(items, first, step), job};
        status = answer(&q, lw_matrix_rows(out, first, q.items.count),
                        bars.data ? lw_matrix_rows(bars, first, q.items.count) : bars, err);
        lw_pool_free(&q.pool);
        if (status == LW_OK && !lw_job_advance(job, bars.data ? 0 : q.items.count))
            status = lw_fail_cancelled(err);
    }
    return status;
}

void lw_predictor_forget(lw_molecule_model *model) {
    lw_model_free(model->network);
    model->network = NULL;
    lw_pool_free(&model->pool);
}

void lw_predictor_record(const lw_molecule_model *model, json_t *object, bool *failed) {
    lw_json_set(object, "width", lw_json_real(model->ridge.width), failed);
    lw_json_set(object, "lambda", lw_json_real(model->ridge.lambda), failed);
}
