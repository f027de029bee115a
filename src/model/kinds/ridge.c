/* Kernel ridge regression on the rows of any array, which the model keeps. */
#include "kernel/ridge/ridge.h"

#include <math.h>

#include "model/kind.h"

enum { GAUSSIAN, LAPLACIAN };

typedef struct {
    int kernel;
    double width, lambda;
    int64_t count; /* of the rows */
    lw_matrix rows, weights, bias;
} ridge_model;

static const lw_setting table[] = {
    {"kernel", LW_SET_CHOICE, offsetof(ridge_model, kernel), "gaussian|laplacian", "gaussian",
     "exp(-distance / width), with the squared Euclidean or the Manhattan distance"},
    {"width", LW_SET_REAL, offsetof(ridge_model, width), "W", NULL,
     "of the kernel (default: chosen on held-out rows)", 1e-100, 1e100},
    {"lambda", LW_SET_REAL, offsetof(ridge_model, lambda), "L", NULL,
     "the ridge penalty (default: chosen likewise)", 0, 1e100},
    {0},
};

static const lw_setting facts[] = {{"rows", LW_SET_INTEGER, offsetof(ridge_model, count), "N"},
                                   {0}};

static lw_status prepare(lw_model *model, lw_training *training, lw_error *err) {
    int64_t rows = ((ridge_model *)model->own)->count = training->loader->rows;
    return lw_memory_check(8.0 * (double)rows * (double)model->features +
                               lw_ridge_memory(rows, model->features, model->outputs),
                           "kernel ridge regression", "use fewer rows, or 'train mlp'", err);
}

static lw_status build(lw_model *model, lw_error *err) {
    ridge_model *own = model->own;
    int64_t rows = own->count;
    if (rows < 1 || model->outputs < 1 || (model->stored && isnan(own->width + own->lambda)))
        return lw_fail(err, LW_ERR_FORMAT, "the model is damaged: it lacks rows, outputs or width");
    own->rows = lw_model_matrix(model, LW_FIXED, LW_FLOAT64, rows, model->features, "rows");
    own->weights = lw_model_matrix(model, LW_LEARNED, LW_FLOAT64, rows, model->outputs, "weights");
    own->bias = lw_model_vector(model, LW_LEARNED, LW_FLOAT64, model->outputs, "bias");
    return LW_OK;
}

static lw_ridge_rows kernel_of(const ridge_model *own) {
    return lw_ridge_over_rows(own->kernel == GAUSSIAN ? LW_SQUARED_EUCLIDEAN : LW_MANHATTAN,
                              own->rows);
}

static lw_status fit(lw_model *model, lw_training *training, lw_error *err) {
    ridge_model *own = model->own;
    lw_ridge_request problem = {
        .items = lw_items_range(&training->pool, 0, own->rows.rows),
        .targets = lw_matrix_new(&training->pool, LW_FLOAT64, own->rows.rows, model->outputs),
        .width = own->width,
        .lambda = own->lambda,
        .squared_error = model->task != LW_REGRESS,
        .one_lambda = model->task != LW_REGRESS,
        .seed = model->seed,
    };
    if (training->pool.failed) return lw_fail_memory(err);
    lw_loader_inputs(training->loader, NULL, 0, 0, own->rows);
    lw_loader_targets(training->loader, NULL, 0, problem.targets);
    lw_ridge_rows rows = kernel_of(own);
    lw_ridge found;
    LW_TRY(lw_ridge_fit(&rows.kernel, problem, training->job, &training->pool, &found, err));
    lw_matrix_copy(own->weights, found.weights);
    lw_matrix_copy(own->bias, found.means);
    own->width = found.width;
    own->lambda = found.lambda;
    lw_result_set(training->result, "width", lw_json_real(own->width));
    lw_result_set(training->result, "lambda", lw_json_real(own->lambda));
    return LW_OK;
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

const lw_model_kind lw_kind_ridge = {
    .name = "ridge",
    .summary = "Kernel ridge regression, Gaussian or Laplacian",
    .example = "layerwise train ridge --inputs x.npy --labels y.npy --kernel laplacian --out "
               "ridge.model",
    .rank = 160,
    .labels = LW_NEEDS_LABELS,
    .precision = LW_FLOAT64,
    .gives_scores = true,
    .table = table,
    .facts = facts,
    .size = sizeof(ridge_model),
    .defaults = (const char *const[]){"scale", "none", NULL},
    .prepare = prepare,
    .build = build,
    .fit = fit,
    .predict = predict,
};
