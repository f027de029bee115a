/* A trained model's predictions, and its score. */
#include <math.h>

#include "model/use.h"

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

/* Predicts all rows, and fills those of the three outputs that are not NULL or without data. */
static lw_status predict_rows(lw_use *use, lw_matrix predictions, lw_matrix scores,
                              lw_errors *errors, lw_error *err) {
    const lw_model *model = use->model;
    lw_request *request = &use->request;
    lw_matrix block = lw_request_start(request, "predicting", lw_block_height(model));
    lw_matrix outputs = lw_matrix_new(&request->pool, block.type, block.rows, model->outputs);
    while (lw_request_next(request, &block)) {
        outputs.rows = block.rows;
        LW_TRY(model->kind->predict(model, request, block, outputs, err));
        if (predictions.data) store_predictions(model, outputs, request->first, predictions);
        if (scores.data)
            lw_matrix_copy(lw_matrix_rows(scores, request->first, block.rows), outputs);
        if (errors) lw_errors_add(errors, &use->loader, NULL, request->first, outputs);
    }
    return lw_request_status(request, err);
}

static lw_status predict(lw_use *use, lw_error *err) {
    const lw_model *model = use->model;
    if (!predicts(model))
        return lw_fail(err, LW_ERR_DATA,
                       "this %s was trained without labels, so it predicts nothing; 'encode' gives "
                       "its layers",
                       model->kind->name);
    int64_t shape[] = {use->loader.rows, model->outputs};
    bool classes = model->task == LW_CLASSIFY;
    lw_matrix predictions, scores = {0};
    LW_TRY(lw_request_array(&use->request, "predictions", classes ? LW_INT64 : LW_FLOAT64,
                            classes || model->outputs == 1 ? 1 : 2, shape, &predictions, err));
    if (model->task != LW_REGRESS)
        LW_TRY(lw_request_array(&use->request,
                                model->kind->gives_scores ? "scores" : "probabilities",
                                model->kind->precision, 2, shape, &scores, err));
    lw_model_describe(model, use->request.result);
    LW_TRY(predict_rows(use, predictions, scores, NULL, err));
    if (!model->kind->finish_prediction) return LW_OK;
    return model->kind->finish_prediction(model, &use->request, scores, err);
}

static lw_status score_predictions(lw_use *use, lw_error *err) {
    lw_result *result = use->request.result;
    lw_errors errors = {0};
    LW_TRY(predict_rows(use, (lw_matrix){0}, (lw_matrix){0}, &errors, err));
    if (use->model->task == LW_REGRESS) {
        lw_result_set(result, "mae", lw_json_real(errors.absolute / errors.count));
        lw_result_set(result, "rmse", lw_json_real(sqrt(errors.squared / errors.count)));
    } else {
        lw_result_set(result, "error", lw_json_real(errors.wrong / errors.count));
    }
    return LW_OK;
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
