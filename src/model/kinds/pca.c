/* Principal component analysis, read also as a Gaussian (Tipping and Bishop 1999): its variance is
 * that of the data along each component, and the mean of what is left in all other directions. */
#include <inttypes.h>
#include <math.h>

#include "linalg/blas.h"
#include "model/factor/linear.h"

typedef struct {
    lw_linear map;
    bool whiten;
    int precision;
    lw_matrix variances, noise;
} pca;

static const lw_setting table[] = {
    {"hidden", LW_SET_INTEGER, offsetof(pca, map.hidden), "N", NULL, "components (default: all)", 1,
     1e9},
    {"whiten", LW_SET_SWITCH, offsetof(pca, whiten), NULL, NULL,
     "give every component the variance 1"},
    {"precision", LW_SET_CHOICE, offsetof(pca, precision), "auto|double", "auto",
     "auto multiplies in float32 where that holds the inputs"},
    {0},
};

static lw_status build(lw_model *model, lw_error *err) {
    pca *own = model->own;
    LW_TRY(lw_linear_build(model, "components", NULL, err));
    own->variances = lw_model_vector(model, LW_LEARNED, LW_FLOAT64, own->map.hidden, "variances");
    own->noise = lw_model_vector(model, LW_LEARNED, LW_FLOAT64, 1, "noise_variance");

    return LW_OK;
}

static double kept_variance(const pca *own) {
    double sum = 0;
    for (int64_t k = 0; k < own->map.hidden; k++) sum += lw_matrix_get(own->variances, 0, k);
    return sum;
}

static void set_explained(const lw_model *model, lw_result *result) {
    const pca *own = model->own;
    double kept = kept_variance(own);
    double left = lw_matrix_get(own->noise, 0, 0) * (double)(model->features - own->map.hidden);
    lw_result_set(result, "explained_variance", lw_json_real(kept / (kept + left)));
}

static lw_status fit(lw_model *model, lw_training *training, lw_error *err) {
    pca *own = model->own;
    lw_row_source source = lw_loader_source(training->loader);
    if (own->precision) source.precision = LW_FLOAT64;
    lw_principal principal = {own->map.mean, own->map.mixing, own->variances};
    LW_TRY(lw_principal_fit(&source, training->job, &principal, err));

    double left = principal.total - kept_variance(own);
    double rounding = principal.total * (source.precision == LW_FLOAT32 ? 1e-7 : 1e-13);
    if (own->map.hidden < model->features && principal.rank == own->map.hidden && left > rounding)
        lw_matrix_set(own->noise, 0, 0, left / (double)(model->features - own->map.hidden));
    if (principal.rank < own->map.hidden)
        lw_result_note(training->result, "the inputs vary in only %" PRId64 " directions",
                       principal.rank);
    set_explained(model, training->result);
    return LW_OK;
}

static lw_status encode(const lw_model *model, lw_request *request, lw_matrix inputs,
                        const lw_matrix *layers, lw_error *err) {
    const pca *own = model->own;
    const double *variances = own->variances.data;
    LW_TRY(lw_linear_encode(model, request, inputs, layers, err));
    for (int64_t i = 0; own->whiten && i < inputs.rows; i++) {
        double *row = lw_matrix_row(layers[0], i);
        for (int64_t k = 0; k < own->map.hidden; k++)
            row[k] = variances[k] > 0 ? row[k] / sqrt(variances[k]) : 0;
    }
    return LW_OK;
}

/* Sums the rows' squared Mahalanobis distances from the mean. */
static void add_distances(const lw_model *model, lw_matrix code, lw_matrix residuals, void *sum) {
    const pca *own = model->own;
    const double *variances = own->variances.data, noise = lw_matrix_get(own->noise, 0, 0);
    double distance = 0;
    for (int64_t i = 0; i < code.rows; i++) {
        const double *along = lw_matrix_row(code, i), *rest = lw_matrix_row(residuals, i);
        for (int64_t k = 0; k < code.columns; k++)
            distance += along[k] * along[k] / (own->whiten ? 1 : variances[k]);
        for (int64_t j = 0; code.columns < residuals.columns && j < residuals.columns; j++)
            distance += rest[j] * rest[j] / noise;
    }
    *(double *)sum += distance;
}

static lw_status score(const lw_model *model, lw_request *request, lw_error *err) {
    const pca *own = model->own;
    double distance = 0, rmse;
    LW_TRY(lw_visit_residuals(model, request, add_distances, &distance, &rmse, err));
    double log_volume = 0;
    for (int64_t k = 0; k < model->features; k++)
        log_volume += log(2 * M_PI *
                          (k < own->map.hidden ? lw_matrix_get(own->variances, 0, k)
                                               : lw_matrix_get(own->noise, 0, 0)));
    double likelihood =
        lw_model_log_jacobian(model) - (log_volume + distance / (double)request->loader->rows) / 2;
    lw_result_set(request->result, "log_likelihood", lw_json_real(likelihood));
    lw_result_set(request->result, "exact", json_true());
    lw_result_set(request->result, "rmse", lw_json_real(rmse));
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
    lw_matrix factors = lw_matrix_new(&request->pool, LW_FLOAT64, samples.rows, own->map.hidden);
    if (!factors.data) return lw_fail_memory(err);
    for (int64_t i = 0; i < samples.rows; i++) {
        lw_random random = lw_random_stream(request->job->seed, "pca sample", i);
        for (int64_t k = 0; k < own->map.hidden; k++) {
            double excess = fmax(0, lw_matrix_get(own->variances, 0, k) - noise);
            lw_matrix_set(factors, i, k, sqrt(excess) * lw_random_normal(&random));
        }
        for (int64_t j = 0; j < samples.columns; j++)
            lw_matrix_set(samples, i, j,
                          lw_matrix_get(own->map.mean, 0, j) +
                              sqrt(noise) * lw_random_normal(&random));
    }
    lw_multiply(1, factors, LW_PLAIN, own->map.mixing, LW_PLAIN, 1, samples);
    return LW_OK;
}

static lw_status inspect(const lw_model *model, lw_request *request, lw_error *err) {
    (void)err;
    set_explained(model, request->result);
    return LW_OK;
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
    .inputs = LW_PATCHES,
    .verbs = {LW_RECONSTRUCTS},
    .prepare = lw_linear_prepare,
    .build = build,
    .fit = fit,
    .encode = encode,
    .score = score,
    .sample = sample,
    .inspect = inspect,
};
