/* Running rows through a trained model: what all uses share, predict and score. */
#include "model/use.h"

#include <math.h>

enum { MOST_ROWS = 512, BLOCK_VALUES = 1 << 21 };

static void describe_rows(const lw_loader *loader, lw_verb verb, lw_result *result) {
    lw_result_notes(result, loader->data.layers->notes);
    lw_result_set(result, "rows", json_integer(loader->rows));
    if (!loader->data.kept || verb == LW_SCORE) return;
    json_t *kept = lw_result_set(result, "kept_rows", json_array());
    for (int64_t i = 0; i < loader->data.rows; i++)
        lw_json_add(kept, json_integer(loader->data.kept[i] + 1), &result->failed);
}

static lw_status open_loader(lw_use *use, lw_verb verb, lw_error *err) {
    const lw_model *reader = use->model;
    if (use->settings->no_binarize) {
        lw_model *view = LW_NEW(&use->request.pool, lw_model, 1);
        if (!view) return lw_fail_memory(err);
        *view = *use->model;
        view->input.binarize = LW_BINARIZE_NONE;
        reader = view;
    }
    lw_dataset_settings dropping = {.drop_missing = use->settings->drop_missing,
                                    .unlabelled = use->settings->unlabelled};
    use->request.loader = &use->loader;
    LW_TRY(lw_loader_open(&use->loader, reader, use->inputs, use->labels, dropping, err));
    describe_rows(&use->loader, verb, use->request.result);
    return LW_OK;
}

static lw_status begin_and_work(lw_use *use, lw_verb verb, const lw_options *options,
                                lw_status (*work)(lw_use *, lw_error *), lw_error *err) {
    static const char *const reports[] = {"encoding", "prediction", "score", "samples",
                                          "inspection"};
    const lw_model_kind *kind = use->model->kind;
    size_t offset = lw_round_up(sizeof *use->settings, 64);
    char *settings = lw_pool_zeroed(&use->request.pool, 1, offset + kind->verbs[verb].size);
    if (!settings) return lw_fail_memory(err);
    use->settings = (const lw_verb_settings *)settings;
    use->request.settings = settings + offset;
    use->request.job = &use->job;
    const lw_setting table[] = {{"shared", LW_SET_GROUP, 0, .group = lw_verb_table(verb)},
                                {"own", LW_SET_GROUP, offset, .group = kind->verbs[verb].table},
                                {0}};
    LW_TRY(lw_job_begin(&use->job, options, table, settings, err));
    lw_status status = lw_result_create(reports[verb], &use->job, &use->request.result, err);
    if (status == LW_OK) lw_result_set(use->request.result, "kind", json_string(kind->name));
    if (status == LW_OK && verb <= LW_SCORE) status = open_loader(use, verb, err);
    if (status == LW_OK) status = work(use, err);
    lw_job_end(&use->job);
    return status;
}

lw_status lw_use_run(lw_use *use, lw_verb verb, const lw_options *options,
                     lw_status (*work)(lw_use *use, lw_error *err), lw_result **result,
                     lw_error *err) {
    lw_status status = use->model ? begin_and_work(use, verb, options, work, err)
                                  : lw_fail(err, LW_ERR_ARGUMENT, "no model was given");
    if (status == LW_OK && use->request.pool.failed) status = lw_fail_memory(err);
    lw_loader_close(&use->loader);
    lw_pool_free(&use->request.pool);
    *result = use->request.result;
    return lw_result_finish(result, status, err);
}

lw_status lw_use_array(lw_use *use, const char *name, lw_type type, int axes, const int64_t *shape,
                       lw_matrix *values, lw_error *err) {
    lw_array *array;
    void *data;
    LW_TRY(lw_array_create(type, axes, shape, &array, &data, err));
    *values = lw_matrix_over(data, type, array->rows, array->columns);
    return lw_layers_take(use->request.result->arrays, name, array, err);
}

static int64_t total_width(const lw_model *model) {
    int64_t width = model->features;
    for (int i = 0; i < model->layer_count; i++) width += model->layers[i].width;
    return width;
}

lw_matrix lw_use_block(lw_use *use, int64_t columns) {
    int64_t rows = LW_MAX(16, LW_MIN(MOST_ROWS, BLOCK_VALUES / total_width(use->model)));
    return lw_matrix_new(&use->request.pool, use->model->kind->precision,
                         LW_MIN(rows, use->loader.rows), columns);
}

bool lw_use_next_block(lw_use *use, lw_matrix *block, int64_t *done) {
    use->request.first = *done;
    if (!lw_job_advance(&use->job, *done ? block->rows : 0) || *done == use->loader.rows)
        return false;
    block->rows = LW_MIN(block->rows, use->loader.rows - *done);
    lw_loader_inputs(&use->loader, NULL, *done, 0, *block);
    *done += block->rows;
    return true;
}

static int64_t largest_at(lw_matrix outputs, int64_t row) {
    int64_t best = 0;
    for (int64_t j = 1; j < outputs.columns; j++)
        if (lw_matrix_get(outputs, row, j) > lw_matrix_get(outputs, row, best)) best = j;
    return best;
}

/* A numeric target in the user's units, or whether one of several labels holds. */
static double decided(const lw_model *model, lw_matrix outputs, int64_t row, int64_t column) {
    double value = lw_matrix_get(outputs, row, column);
    if (model->task == LW_MULTILABEL) return value > 0.5;
    return value * lw_matrix_get(model->target_deviation, 0, column) +
           lw_matrix_get(model->target_mean, 0, column);
}

void lw_errors_add(lw_errors *errors, const lw_loader *loader, const int64_t *rows, int64_t first,
                   lw_matrix outputs) {
    for (int64_t i = 0; i < outputs.rows; i++) {
        int64_t row = rows ? rows[i] : first + i;
        if (loader->classes) {
            errors->count++;
            errors->wrong += largest_at(outputs, i) != loader->classes[row];
        }
        for (int64_t j = 0; !loader->classes && j < outputs.columns; j++) {
            double miss = decided(loader->model, outputs, i, j) -
                          lw_labels_value(&loader->data.labels, row, j);
            errors->count++;
            errors->wrong += fabs(miss) > 0.5;
            errors->absolute += fabs(miss);
            errors->squared += miss * miss;
        }
    }
}

static bool predicts(const lw_model *model) {
    return model->kind->predict && model->outputs > 0;
}

static void store_predictions(const lw_model *model, lw_matrix outputs, int64_t first,
                              lw_matrix predictions) {
    for (int64_t i = 0; i < outputs.rows; i++) {
        if (model->task == LW_CLASSIFY)
            ((int64_t *)predictions.data)[first + i] = largest_at(outputs, i);
        for (int64_t j = 0; model->task != LW_CLASSIFY && j < outputs.columns; j++)
            lw_matrix_set(predictions, first + i, j, decided(model, outputs, i, j));
    }
}

static lw_status predict(lw_use *use, lw_error *err) {
    const lw_model *model = use->model;
    if (!predicts(model))
        return lw_fail(err, LW_ERR_DATA,
                       "this %s was trained without labels, so it predicts nothing; 'encode' gives "
                       "its layers",
                       model->kind->name);
    int64_t shape[] = {use->loader.rows, model->outputs}, done = 0;
    bool classes = model->task == LW_CLASSIFY;
    lw_matrix predictions, scores = {0};
    LW_TRY(lw_use_array(use, "predictions", classes ? LW_INT64 : LW_FLOAT64,
                        classes || model->outputs == 1 ? 1 : 2, shape, &predictions, err));
    if (model->task != LW_REGRESS)
        LW_TRY(lw_use_array(use, model->kind->gives_scores ? "scores" : "probabilities",
                            model->kind->precision, 2, shape, &scores, err));
    lw_matrix block = lw_use_block(use, model->features),
              outputs = lw_use_block(use, model->outputs);
    if (use->request.pool.failed) return lw_fail_memory(err);
    lw_job_stage(&use->job, "predicting", shape[0]);
    while (lw_use_next_block(use, &block, &done)) {
        int64_t first = use->request.first;
        outputs.rows = block.rows;
        LW_TRY(model->kind->predict(model, &use->request, block, outputs, err));
        store_predictions(model, outputs, first, predictions);
        if (scores.data) lw_matrix_copy(lw_matrix_rows(scores, first, block.rows), outputs);
    }
    lw_model_describe(model, use->request.result);
    return done < shape[0] ? lw_fail_cancelled(err) : LW_OK;
}

static lw_status score_predictions(lw_use *use, lw_error *err) {
    const lw_model *model = use->model;
    lw_result *result = use->request.result;
    lw_errors errors = {0};
    int64_t done = 0;
    lw_matrix block = lw_use_block(use, model->features),
              outputs = lw_use_block(use, model->outputs);
    if (use->request.pool.failed) return lw_fail_memory(err);
    lw_job_stage(&use->job, "predicting", use->loader.rows);
    while (lw_use_next_block(use, &block, &done)) {
        outputs.rows = block.rows;
        LW_TRY(model->kind->predict(model, &use->request, block, outputs, err));
        lw_errors_add(&errors, &use->loader, NULL, use->request.first, outputs);
    }
    if (model->task == LW_REGRESS) {
        lw_result_set(result, "mae", lw_json_real(errors.absolute / errors.count));
        lw_result_set(result, "rmse", lw_json_real(sqrt(errors.squared / errors.count)));
    } else {
        lw_result_set(result, "error", lw_json_real(errors.wrong / errors.count));
    }
    use->request.first = 0;
    use->request.scratch = NULL;
    return done < use->loader.rows ? lw_fail_cancelled(err) : LW_OK;
}

static lw_status score(lw_use *use, lw_error *err) {
    const lw_model *model = use->model;
    if (use->labels && predicts(model))
        LW_TRY(score_predictions(use, err));
    else if (!model->kind->score && predicts(model))
        return lw_fail(err, LW_ERR_ARGUMENT, "scoring this %s needs --labels", model->kind->name);
    else if (!model->kind->score)
        return lw_fail(err, LW_ERR_DATA, "this %s model has no score", model->kind->name);
    return model->kind->score ? model->kind->score(model, &use->request, err) : LW_OK;
}

lw_status lw_model_predict(const lw_model *model, const lw_array *inputs, const lw_options *options,
                           lw_result **result, lw_error *err) {
    lw_use use = {.model = model, .inputs = inputs};
    return lw_use_run(&use, LW_PREDICT, options, predict, result, err);
}

lw_status lw_model_score(const lw_model *model, const lw_array *inputs, const lw_array *labels,
                         const lw_options *options, lw_result **result, lw_error *err) {
    lw_use use = {.model = model, .inputs = inputs, .labels = labels};
    return lw_use_run(&use, LW_SCORE, options, score, result, err);
}
