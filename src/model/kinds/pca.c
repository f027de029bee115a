/* Principal component analysis, read also as a Gaussian (Tipping and Bishop 1999): its variance is
 * that of the data along each component, and the mean of what is left in all other directions. */
#include <inttypes.h>
#include <math.h>

#include "linalg/blas.h"
#include "model/factor/linear.h"
#include "model/input/patches.h"

typedef struct {
    int64_t hidden;
    bool whiten;
    int precision;
    lw_matrix mean, components, variances, noise;
} pca;

static const lw_setting table[] = {
    {"hidden", LW_SET_INTEGER, offsetof(pca, hidden), "N", NULL, "components (default: all)", 1,
     1e9},
    {"whiten", LW_SET_SWITCH, offsetof(pca, whiten), NULL, NULL,
     "give every component the variance 1"},
    {"precision", LW_SET_CHOICE, offsetof(pca, precision), "auto|double", "auto",
     "auto multiplies in float32 where that holds the inputs"},
    {0},
};

static lw_status prepare(lw_model *model, lw_training *training, lw_error *err) {
    return lw_linear_prepare(model, training, &((pca *)model->own)->hidden, err);
}

static lw_status build(lw_model *model, lw_error *err) {
    pca *own = model->own;
    LW_TRY(lw_linear_check(model, own->hidden, err));
    own->mean = lw_model_vector(model, LW_LEARNED, LW_FLOAT64, model->features, "mean");
    own->components =
        lw_model_matrix(model, LW_LEARNED, LW_FLOAT64, own->hidden, model->features, "components");
    own->variances = lw_model_vector(model, LW_LEARNED, LW_FLOAT64, own->hidden, "variances");
    own->noise = lw_model_vector(model, LW_LEARNED, LW_FLOAT64, 1, "noise_variance");
    lw_model_layer(model, own->hidden, "hidden1");
    return LW_OK;
}

static double kept_variance(const pca *own) {
    double sum = 0;
    for (int64_t k = 0; k < own->hidden; k++) sum += lw_matrix_get(own->variances, 0, k);
    return sum;
}

static void set_explained(const lw_model *model, lw_result *result) {
    const pca *own = model->own;
    double kept = kept_variance(own);
    double left = lw_matrix_get(own->noise, 0, 0) * (double)(model->features - own->hidden);
    lw_result_set(result, "explained_variance", lw_json_real(kept / (kept + left)));
}

static lw_status fit(lw_model *model, lw_training *training, lw_error *err) {
    pca *own = model->own;
    lw_row_source source = lw_loader_source(training->loader);
    if (own->precision) source.precision = LW_FLOAT64;
    lw_principal principal = {own->mean, own->components, own->variances};
    LW_TRY(lw_principal_fit(&source, training->job, &principal, err));

    double left = principal.total - kept_variance(own);
    double rounding = principal.total * (source.precision == LW_FLOAT32 ? 1e-7 : 1e-13);
    if (own->hidden < model->features && principal.rank == own->hidden && left > rounding)
        lw_matrix_set(own->noise, 0, 0, left / (double)(model->features - own->hidden));
    if (principal.rank < own->hidden)
        lw_result_note(training->result, "the inputs vary in only %" PRId64 " directions",
                       principal.rank);
    set_explained(model, training->result);
    return LW_OK;
}

static lw_status encode(const lw_model *model, lw_request *request, lw_matrix inputs,
                        const lw_matrix *layers, lw_error *err) {
    const pca *own = model->own;
    const double *variances = own->variances.data;
    lw_linear_project(inputs, own->mean, own->components, layers[0]);
    LW_TRY(
        lw_linear_reconstruct(model, request, layers[0], own->mean, own->components, inputs, err));
    for (int64_t i = 0; own->whiten && i < inputs.rows; i++) {
        double *row = lw_matrix_row(layers[0], i);
        for (int64_t k = 0; k < own->hidden; k++)
            row[k] = variances[k] > 0 ? row[k] / sqrt(variances[k]) : 0;
    }
    return LW_OK;
}

typedef struct {
    double squares;  /* of the residuals, in the user's units */
    double distance; /* squared, in deviations */
} sums;

static lw_status score_block(const lw_model *model, lw_request *request, lw_matrix block,
                             void *context, lw_error *err) {
    const pca *own = model->own;
    const double *variances = own->variances.data, noise = lw_matrix_get(own->noise, 0, 0);
    sums *total = context;
    lw_matrix components;
    LW_TRY(lw_linear_scratch(request, block.rows, own->hidden, &components, err));
    lw_linear_project(block, own->mean, own->components, components);
    lw_multiply(-1, components, LW_PLAIN, own->components, LW_PLAIN, 1, block);
    total->squares += lw_unscaled_squares(model, block);
    for (int64_t i = 0; i < block.rows; i++) {
        const double *along = lw_matrix_row(components, i), *rest = lw_matrix_row(block, i);
        for (int64_t k = 0; k < own->hidden; k++)
            total->distance += along[k] * along[k] / variances[k];
        for (int64_t j = 0; own->hidden < block.columns && j < block.columns; j++)
            total->distance += rest[j] * rest[j] / noise;
    }
    return LW_OK;
}

static lw_status score(const lw_model *model, lw_request *request, lw_error *err) {
    const pca *own = model->own;
    sums total = {0};
    LW_TRY(lw_request_visit(model, request, LW_LINEAR_BLOCK, score_block, &total, err));
    double log_volume = 0;
    for (int64_t k = 0; k < model->features; k++)
        log_volume += log(2 * M_PI *
                          (k < own->hidden ? lw_matrix_get(own->variances, 0, k)
                                           : lw_matrix_get(own->noise, 0, 0)));
    double likelihood = lw_model_log_jacobian(model) -
                        (log_volume + total.distance / (double)request->loader->rows) / 2;
    lw_result_set(request->result, "log_likelihood", lw_json_real(likelihood));
    lw_result_set(request->result, "exact", json_true());
    lw_request_set_rmse(model, request, total.squares);
    if (!isfinite(log_volume))
        lw_result_note(request->result,
                       "there is no likelihood, since the training inputs did not vary in every "
                       "direction of the model; train with a lower --hidden");
    return LW_OK;
}

static lw_status sample(const lw_model *model, lw_request *request, lw_matrix samples,
                        lw_error *err) {
    const pca *own = model->own;
    double noise = lw_matrix_get(own->noise, 0, 0);
    lw_matrix factors = lw_matrix_new(&request->pool, LW_FLOAT64, samples.rows, own->hidden);
    if (!factors.data) return lw_fail_memory(err);
    for (int64_t i = 0; i < samples.rows; i++) {
        lw_random random = lw_random_stream(request->job->seed, "pca sample", i);
        for (int64_t k = 0; k < own->hidden; k++) {
            double excess = fmax(0, lw_matrix_get(own->variances, 0, k) - noise);
            lw_matrix_set(factors, i, k, sqrt(excess) * lw_random_normal(&random));
        }
        for (int64_t j = 0; j < samples.columns; j++)
            lw_matrix_set(samples, i, j,
                          lw_matrix_get(own->mean, 0, j) + sqrt(noise) * lw_random_normal(&random));
    }
    lw_multiply(1, factors, LW_PLAIN, own->components, LW_PLAIN, 1, samples);
    return LW_OK;
}

static lw_status inspect(const lw_model *model, lw_request *request, lw_error *err) {
    (void)err;
    set_explained(model, request->result);
    return LW_OK;
}

static lw_status filters(const lw_model *model, lw_request *request, int layer, lw_matrix *out,
                         lw_picture *picture, lw_error *err) {
    (void)layer, (void)picture;
    return lw_request_copy(request, ((const pca *)model->own)->components, out, err);
}

const lw_model_kind lw_kind_pca = {
    .name = "pca",
    .summary = "Principal components, with whitening and a likelihood",
    .example = "layerwise train pca --inputs x.npy --hidden 50 --out pca.model",
    .rank = 120,
    .precision = LW_FLOAT64,
    .table = table,
    .size = sizeof(pca),
    .defaults = (const char *const[]){"scale", "none", NULL},
    .stage = &lw_patch_stage,
    .verbs = {LW_RECONSTRUCTS},
    .prepare = prepare,
    .build = build,
    .fit = fit,
    .encode = encode,
    .score = score,
    .sample = sample,
    .inspect = inspect,
    .filters = filters,
};
