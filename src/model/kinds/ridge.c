/* Kernel ridge regression on the rows of any array, which the model keeps. */
#include "kernel/ridge/ridge.h"

#include <math.h>

#include "kernel/ridge/posterior.h"
#include "kernel/ridge/probabilities.h"
#include "kernel/ridge/units.h"
#include "model/input/scaling.h"
#include "model/kind.h"
#include "model/train/order.h"

enum { GAUSSIAN, LAPLACIAN };

typedef struct {
    int kernel;
    double width, lambda; /* the latter stays NaN where the targets differ in it */
    int64_t count;        /* of the rows */
    lw_matrix rows, weights, bias;
    bool chooses_scale;

    /* From held-out rows. A model lacks them if none could be held out. */
    double temperature;              /* of classes, or NaN */
    bool calibrated;                 /* of numeric targets: whether there are the two below */
    lw_matrix lambdas, calibrations; /* the latter has a scale and a floor for each target */
} ridge_model;

typedef struct {
    bool error_bars;
} predict_settings;

static const lw_setting table[] = {
    {"kernel", LW_SET_CHOICE, offsetof(ridge_model, kernel), "gaussian|laplacian", "gaussian",
     "exp(-distance / width), with the squared Euclidean or the Manhattan distance"},
    {"width", LW_SET_REAL, offsetof(ridge_model, width), "W", NULL,
     "of the kernel (default: chosen on held-out rows)", 1e-100, 1e100},
    {"lambda", LW_SET_REAL, offsetof(ridge_model, lambda), "L", NULL,
     "the ridge penalty (default: chosen likewise, for each target)", 0, 1e100},
    {0},
};

static const lw_setting facts[] = {
    {"rows", LW_SET_INTEGER, offsetof(ridge_model, count), "N"},
    {"temperature", LW_SET_REAL, offsetof(ridge_model, temperature), "T", .low = 1e-9, .high = 1e9},
    {"calibrated", LW_SET_SWITCH, offsetof(ridge_model, calibrated)},
    {0},
};

static const lw_setting predict_table[] = {
    {"error-bars", LW_SET_SWITCH, offsetof(predict_settings, error_bars), NULL, NULL,
     "add standard deviations; 90% of the targets lie within 1.645 of them"},
    {0},
};

/* A given width is in the user's units, unless a scaling is given with it. */
static lw_status prepare(lw_model *model, lw_training *training, lw_error *err) {
    ridge_model *own = model->own;
    int64_t rows = own->count = training->loader->rows;
    bool open = model->input.scale == LW_SCALE_AUTO,
         asked = lw_options_find(model->options, "scale");
    own->chooses_scale = open && isnan(own->width) && !model->input.binarize;
    if (own->chooses_scale || !asked) model->input.scale = LW_SCALE_NONE;
    own->temperature = NAN;
    own->calibrated = model->task == LW_REGRESS;
    return lw_memory_check(8.0 * (double)rows * (double)model->features +
                               lw_ridge_memory(rows, model->features, model->outputs),
                           "kernel ridge regression", "use fewer rows, or 'train mlp'", err);
}

static lw_status build(lw_model *model, lw_error *err) {
    ridge_model *own = model->own;
    int64_t rows = own->count;
    if (rows < 1 || model->outputs < 1 || (model->stored && isnan(own->width)))
        return lw_fail(err, LW_ERR_FORMAT, "the model is damaged: it lacks rows, outputs or width");
    own->rows = lw_model_matrix(model, LW_FIXED, LW_FLOAT64, rows, model->features, "rows");
    own->weights = lw_model_matrix(model, LW_LEARNED, LW_FLOAT64, rows, model->outputs, "weights");
    own->bias = lw_model_vector(model, LW_LEARNED, LW_FLOAT64, model->outputs, "bias");
    if (!own->calibrated) return LW_OK;
    own->lambdas = lw_model_vector(model, LW_FIXED, LW_FLOAT64, model->outputs, "lambdas");
    own->calibrations =
        lw_model_matrix(model, LW_FIXED, LW_FLOAT64, model->outputs, 2, "calibrations");
    return LW_OK;
}

static lw_ridge_rows kernel_of(const ridge_model *own) {
    return lw_ridge_over_rows(own->kernel == GAUSSIAN ? LW_SQUARED_EUCLIDEAN : LW_MANHATTAN,
                              own->rows);
}

/* The model's rows come in the user's units, and leave scaled. */
static lw_status choose_scale(lw_model *model, lw_training *training,
                              const lw_ridge_request *problem, lw_error *err) {
    const ridge_model *own = model->own;
    lw_statistics statistics = lw_statistics_of(own->rows, &training->pool);
    if (training->pool.failed) return lw_fail_memory(err);
    lw_scaling_kind best;
    LW_TRY(lw_ridge_choose_scaling(own->rows, &statistics, kernel_of(own).metric, problem,
                                   training->job, &best, err));
    if (best == LW_UNSCALED) return LW_OK;
    LW_TRY(lw_inputs_rescale(training->loader, model,
                             best == LW_CAPPED ? LW_SCALE_CAPPED : LW_SCALE_STANDARD, err));
    lw_loader_inputs(training->loader, NULL, 0, 0, own->rows);
    return LW_OK;
}

static void keep_calibrations(ridge_model *own, const lw_ridge *found) {
    own->calibrated = found->calibrations != NULL;
    for (int64_t k = 0; own->calibrated && k < own->lambdas.columns; k++) {
        lw_matrix_set(own->lambdas, 0, k, found->lambdas[k]);
        lw_matrix_set(own->calibrations, k, 0, found->calibrations[k].scale);
        lw_matrix_set(own->calibrations, k, 1, found->calibrations[k].floor);
    }
}

static lw_status fit(lw_model *model, lw_training *training, lw_error *err) {
    ridge_model *own = model->own;
    LW_TRY(lw_training_find_groups(training, err));
    lw_ridge_request problem = {
        .items = lw_items_range(&training->pool, 0, own->rows.rows),
        .targets = lw_matrix_new(&training->pool, LW_FLOAT64, own->rows.rows, model->outputs),
        .groups = training->groups.of,
        .width = own->width,
        .lambda = own->lambda,
        .squared_error = model->task != LW_REGRESS,
        .one_lambda = model->task != LW_REGRESS,
        .calibrate = true,
        .seed = model->seed,
    };
    if (training->pool.failed) return lw_fail_memory(err);
    lw_loader_inputs(training->loader, NULL, 0, 0, own->rows);
    lw_loader_targets(training->loader, NULL, 0, problem.targets);
    if (own->chooses_scale) LW_TRY(choose_scale(model, training, &problem, err));
    lw_ridge_rows rows = kernel_of(own);
    lw_ridge found;
    LW_TRY(lw_ridge_fit(&rows.kernel, problem, training->job, &training->pool, &found, err));
    lw_matrix_copy(own->weights, found.weights);
    lw_matrix_copy(own->bias, found.means);
    own->width = found.width;
    own->lambda = found.lambda;
    for (int64_t k = 0; k < model->outputs; k++)
        if (found.lambdas[k] != found.lambda) own->lambda = NAN;
    lw_result_set(training->result, "width", lw_json_real(own->width));
    lw_result_set(training->result, "lambda", lw_json_real(own->lambda));
    if (model->task == LW_REGRESS) {
        lw_result_set(training->result, "lambdas", lw_json_reals(found.lambdas, model->outputs));
        keep_calibrations(own, &found);
    } else if (found.calibrations) {
        own->temperature = lw_ridge_temperature(problem.targets, &found.held_out,
                                                model->task == LW_MULTILABEL, &training->pool);
    }
    return training->pool.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status predict(const lw_model *model, lw_request *request, lw_matrix inputs,
                         lw_matrix outputs, lw_error *err) {
    const ridge_model *own = model->own;
    int64_t known = own->rows.rows;
    if (!request->scratch)
        request->scratch = (void *)lw_items_range(&request->pool, 0, known + inputs.rows).at;
    if (!request->scratch) return lw_fail_memory(err);
    const int64_t *items = request->scratch;
    lw_ridge_rows rows = kernel_of(own);
    rows.more = inputs;
    lw_ridge stored = {own->width, own->lambda, own->bias, own->weights};
    return lw_ridge_predict(&rows.kernel, &stored, (lw_items){items, known},
                            (lw_items){items + known, inputs.rows}, request->job, outputs, err);
}

/* All rows go at once, since each call factors the kernel matrix. */
static lw_status add_error_bars(const lw_model *model, lw_request *request, lw_error *err) {
    const ridge_model *own = model->own;
    if (model->task != LW_REGRESS)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "--error-bars needs numeric targets; for classes, give --probabilities");
    if (!own->calibrated)
        return lw_fail(err, LW_ERR_DATA,
                       "this model keeps no held-out errors to calibrate error bars on; train it "
                       "again, on two rows or more");
    int64_t known = own->rows.rows, shape[] = {request->loader->rows, model->outputs};
    lw_ridge_rows rows = kernel_of(own);
    lw_matrix bars;
    LW_TRY(lw_request_array(request, "error_bars", LW_FLOAT64, model->outputs == 1 ? 1 : 2, shape,
                            &bars, err));
    rows.more = lw_matrix_new(&request->pool, LW_FLOAT64, shape[0], model->features);
    lw_items all = lw_items_range(&request->pool, 0, known + shape[0]);
    lw_ridge stored = {own->width, .lambdas = own->lambdas.data,
                       .calibrations = LW_NEW(&request->pool, lw_calibration, model->outputs)};
    if (request->pool.failed) return lw_fail_memory(err);
    lw_loader_inputs(request->loader, NULL, 0, 0, rows.more);
    for (int64_t k = 0; k < model->outputs; k++)
        stored.calibrations[k] = (lw_calibration){lw_matrix_get(own->calibrations, k, 0),
                                                  lw_matrix_get(own->calibrations, k, 1)};
    LW_TRY(lw_ridge_error_bars(&rows.kernel, &stored, lw_items_part(all, 0, known),
                               lw_items_part(all, known, shape[0]), request->job, bars, err));
    for (int64_t i = 0; i < bars.rows; i++)
        for (int64_t k = 0; k < bars.columns; k++)
            ((double *)lw_matrix_row(bars, i))[k] *= lw_matrix_get(model->target_deviation, 0, k);
    return LW_OK;
}

static lw_status finish_prediction(const lw_model *model, lw_request *request, lw_matrix outputs,
                                   lw_error *err) {
    const ridge_model *own = model->own;
    const predict_settings *settings = request->settings;
    if (settings->error_bars) return add_error_bars(model, request, err);
    if (!outputs.data || isnan(own->temperature)) return LW_OK;
    lw_matrix shares;
    LW_TRY(lw_request_array(request, "probabilities", LW_FLOAT64, 2,
                            (int64_t[]){outputs.rows, outputs.columns}, &shares, err));
    lw_ridge_probabilities(outputs, own->temperature, model->task == LW_MULTILABEL, shares);
    return LW_OK;
}

const lw_model_kind lw_kind_ridge = {
    .name = "ridge",
    .summary = "Kernel ridge regression, Gaussian or Laplacian",
    .example = "layerwise train ridge --inputs x.npy --labels y.npy --kernel laplacian --out "
               "ridge.model",
    .rank = 160,
    .labels = LW_NEEDS_LABELS,
    .precision = LW_FLOAT64,
    .gives_scores = true,
    .holds_out = true,
    .table = table,
    .facts = facts,
    .size = sizeof(ridge_model),
    .verbs[LW_PREDICT] = {predict_table, sizeof(predict_settings)},
    .prepare = prepare,
    .build = build,
    .fit = fit,
    .predict = predict,
    .finish_prediction = finish_prediction,
};
