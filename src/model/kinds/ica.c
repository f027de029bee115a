/* Independent component analysis. The sources have variance 1, and come in the order of the
 * variance that they give the inputs. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "linalg/blas.h"
#include "model/factor/fastica.h"
#include "model/factor/linear.h"

typedef struct {
    lw_linear map;
    int64_t iterations;
    double tolerance;
} ica;

static const lw_setting table[] = {
    {"hidden", LW_SET_INTEGER, offsetof(ica, map.hidden), "N", NULL,
     "sources, sought among the leading principal components (default: all)", 1, 1e9},
    {"iterations", LW_SET_INTEGER, offsetof(ica, iterations), "N", "500", "at most so many", 1,
     1e9},
    {"tolerance", LW_SET_REAL, offsetof(ica, tolerance), "T", "0.0001",
     "stop when 1 - cos of each component's turn is below this", 0, 1},
    {0},
};

static lw_status build(lw_model *model, lw_error *err) {
    return lw_linear_build(model, "unmixing", "mixing", err);
}

typedef struct {
    double variance;
    int64_t row;
} ranked_source;

static int by_falling_variance(const void *first, const void *second) {
    const ranked_source *a = first, *b = second;
    return a->variance != b->variance ? (a->variance < b->variance ? 1 : -1)
                                      : (a->row > b->row) - (a->row < b->row);
}

/* out = rotation diag(variances^power) axes, with the rows in the given order. */
static void compose(lw_matrix rotation, const ranked_source *order, const lw_principal *principal,
                    double power, lw_matrix scaled, lw_matrix out) {
    for (int64_t j = 0; j < rotation.rows; j++) {
        double factor = pow(lw_matrix_get(principal->variances, 0, j), power);
        for (int64_t i = 0; i < rotation.rows; i++)
            lw_matrix_set(scaled, i, j, lw_matrix_get(rotation, order[i].row, j) * factor);
    }
    lw_multiply(1, scaled, LW_PLAIN, principal->axes, LW_PLAIN, 0,
                lw_matrix_rows(out, 0, scaled.rows));
}

/* A source's sign is arbitrary, so its strongest weight in the inputs is made positive. */
static void orient(double *mixing, double *unmixing, int64_t count) {
    double largest = 0;
    for (int64_t j = 0; j < count; j++)
        if (fabs(mixing[j]) > fabs(largest)) largest = mixing[j];
    for (int64_t j = 0; largest < 0 && j < count; j++) {
        mixing[j] = -mixing[j];
        unmixing[j] = -unmixing[j];
    }
}

static lw_status store(lw_linear *own, lw_matrix rotation, const lw_principal *principal,
                       lw_pool *pool, lw_error *err) {
    int64_t k = rotation.rows;
    ranked_source *order = LW_NEW(pool, ranked_source, k);
    lw_matrix scaled = lw_matrix_new(pool, LW_FLOAT64, k, k);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < k; i++) {
        order[i].row = i;
        for (int64_t j = 0; j < k; j++)
            order[i].variance +=
                pow(lw_matrix_get(rotation, i, j), 2) * lw_matrix_get(principal->variances, 0, j);
    }
    qsort(order, k, sizeof *order, by_falling_variance);
    compose(rotation, order, principal, -0.5, scaled, own->unmixing);
    compose(rotation, order, principal, 0.5, scaled, own->mixing);
    for (int64_t i = 0; i < k; i++)
        orient(lw_matrix_row(own->mixing, i), lw_matrix_row(own->unmixing, i), own->mean.columns);
    return LW_OK;
}

static lw_status fit(lw_model *model, lw_training *training, lw_error *err) {
    const ica *settings = model->own;
    lw_linear *own = model->own;
    lw_pool *pool = &training->pool;
    lw_row_source source = lw_loader_source(training->loader);
    lw_principal principal = {own->mean,
                              lw_matrix_new(pool, LW_FLOAT64, own->hidden, model->features),
                              lw_matrix_new(pool, LW_FLOAT64, 1, own->hidden)};
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_principal_fit(&source, training->job, &principal, err));

    /* Whitening magnifies the weakest components, and with them the rounding of float32. */
    const double *variances = principal.variances.data;
    if (source.precision == LW_FLOAT32 && variances[own->hidden - 1] < 1e-5 * variances[0]) {
        source.precision = LW_FLOAT64;
        LW_TRY(lw_principal_fit(&source, training->job, &principal, err));
        while (variances[principal.rank - 1] < 1e-12 * variances[0]) principal.rank--;
    }
    int64_t k = principal.rank;
    if (k < own->hidden)
        lw_result_note(training->result,
                       "the inputs vary in only %" PRId64 " directions, so later sources are 0", k);
    principal.axes.rows = k;

    lw_fastica_settings plan = {settings->iterations, settings->tolerance, model->seed};
    lw_matrix rotation = lw_matrix_new(pool, LW_FLOAT64, k, k);
    if (!rotation.data) return lw_fail_memory(err);
    LW_TRY(lw_fastica(&source, &principal, &plan, training->job, rotation, err));
    lw_result_set(training->result, "iterations", json_integer(plan.iterations));
    lw_result_set(training->result, "converged", json_boolean(plan.turn < plan.tolerance));
    if (plan.turn >= plan.tolerance)
        lw_result_note(training->result,
                       "some sources were still changing. Gaussian ones never settle: lower "
                       "--hidden, or else raise --iterations");
    return store(own, rotation, &principal, pool, err);
}

const lw_model_kind lw_kind_ica = {
    .name = "ica",
    .summary = "Independent components, by FastICA",
    .example = "layerwise train ica --inputs recording.npy --hidden 20 --out ica.model",
    .rank = 130,
    .precision = LW_FLOAT64,
    .table = table,
    .size = sizeof(ica),
    .defaults = (const char *const[]){"scale", "none", NULL},
    .inputs = LW_PATCHES,
    .verbs = {LW_RECONSTRUCTS},
    .prepare = lw_linear_prepare,
    .build = build,
    .fit = fit,
    .encode = lw_linear_encode,
    .score = lw_score_reconstruction,
};
