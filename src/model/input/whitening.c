#include "model/input/whitening.h"

#include <inttypes.h>
#include <math.h>

#include "linalg/blas.h"
#include "linalg/lapack.h"
#include "model/input/patches.h"
#include "model/input/principal.h"

/* Reading cannot allocate, so rows pass through buffers on the stack. */
enum { WIDEST = 4096, BUFFER = 8 * WIDEST };

typedef struct {
    lw_patch_settings patches;
    bool whiten;
    double floor;
    lw_matrix mean, matrix, log_determinant;
} stage;

static const lw_setting table[] = {
    LW_GROUP(stage, patches, lw_patch_table),
    {"whiten", LW_SET_SWITCH, offsetof(stage, whiten), NULL, NULL,
     "remove the inputs' correlations first (ZCA)"},
    {"whiten-floor", LW_SET_REAL, offsetof(stage, floor), "SHARE", "0.001",
     "share of the mean variance added to every direction, lest noise be blown up", 1e-6, 1e3},
    {0},
};

static bool whitens(const lw_model *model) {
    return ((const stage *)model->stage)->whiten;
}

static bool changes(const lw_model *model) {
    return lw_patches_change(model) || whitens(model);
}

static lw_status build(lw_model *model, lw_error *err) {
    stage *own = model->stage;
    int64_t n = model->features;
    LW_TRY(lw_patches_build(model, err));
    if (!own->whiten) return LW_OK;
    if (n > WIDEST)
        return lw_fail(err, LW_ERR_DATA,
                       "--whiten takes at most %d features, not %" PRId64
                       "; use --patch, or encode the inputs with 'train pca --whiten'",
                       WIDEST, n);
    own->mean = lw_model_vector(model, LW_FIXED, LW_FLOAT64, n, "whitening.mean");
    own->matrix = lw_model_matrix(model, LW_FIXED, LW_FLOAT32, n, n, "whitening.matrix");
    own->log_determinant =
        lw_model_vector(model, LW_FIXED, LW_FLOAT64, 1, "whitening.log_determinant");
    return LW_OK;
}

static void read_unwhitened(const void *source, int64_t first, lw_matrix out) {
    const lw_loader *loader = source;
    lw_patches_read(loader->model, &loader->cells, NULL, first, out);
}

static lw_status fit_matrix(stage *own, const lw_training *training, lw_pool *pool, lw_error *err) {
    const lw_loader *loader = training->loader;
    int64_t n = own->mean.columns;
    lw_row_source source = {loader->rows, n, lw_precision_for(loader->cells.array->type), loader,
                            read_unwhitened};
    lw_principal principal = {own->mean, lw_matrix_new(pool, LW_FLOAT64, n, n),
                              lw_matrix_new(pool, LW_FLOAT64, 1, n)};
    lw_matrix matrix = lw_matrix_new(pool, LW_FLOAT64, n, n);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_principal_fit(&source, training->job, &principal, err));
    for (int64_t k = 0; k < n; k++) {
        double variance = lw_matrix_get(principal.variances, 0, k);
        double factor = pow(variance + own->floor * principal.total / (double)n, -0.25);
        *(double *)own->log_determinant.data += 2 * log(factor);
        double *axis = lw_matrix_row(principal.axes, k);
        for (int64_t j = 0; j < n; j++) axis[j] *= factor;
    }
    lw_multiply_self(1, principal.axes, LW_TRANSPOSED, 0, matrix);
    lw_matrix_mirror(matrix);
    lw_matrix_copy(own->matrix, matrix);
    return LW_OK;
}

static lw_status fit(lw_model *model, lw_training *training, lw_error *err) {
    LW_TRY(lw_patches_fit(model, training, err));
    if (!whitens(model)) return LW_OK;
    lw_pool pool = {0};
    lw_status status = fit_matrix(model->stage, training, &pool, err);
    lw_pool_free(&pool);
    return status;
}

static void read_rows(const lw_model *model, const lw_cells *cells, const int64_t *samples,
                      int64_t first, lw_matrix out) {
    const stage *own = model->stage;
    if (!own->whiten) {
        lw_patches_read(model, cells, samples, first, out);
        return;
    }
    double row[WIDEST];
    float centred[BUFFER], whitened[BUFFER];
    const double *mean = own->mean.data;
    int64_t n = out.columns;
    for (int64_t done = 0, count; done < out.rows; done += count) {
        count = LW_MIN(BUFFER / n, out.rows - done);
        for (int64_t i = 0; i < count; i++) {
            lw_patches_read(model, cells, NULL, samples ? samples[done + i] : first + done + i,
                            lw_matrix_over(row, LW_FLOAT64, 1, n));
            for (int64_t j = 0; j < n; j++) centred[i * n + j] = (float)(row[j] - mean[j]);
        }
        lw_matrix product = lw_matrix_over(whitened, LW_FLOAT32, count, n);
        lw_multiply(1, lw_matrix_over(centred, LW_FLOAT32, count, n), LW_PLAIN, own->matrix,
                    LW_PLAIN, 0, product);
        lw_matrix_copy(lw_matrix_rows(out, done, count), product);
    }
}

static lw_status restore(const stage *own, lw_matrix rows, lw_pool *pool, lw_error *err) {
    lw_matrix factor = lw_matrix_new(pool, LW_FLOAT64, rows.columns, rows.columns);
    lw_matrix columns = lw_matrix_new(pool, LW_FLOAT64, rows.columns, rows.rows);
    if (pool->failed) return lw_fail_memory(err);
    lw_matrix_copy(factor, own->matrix);
    if (!lw_cholesky(factor))
        return lw_fail(err, LW_ERR_NUMERIC,
                       "the whitening cannot be undone; train with a higher --whiten-floor");
    for (int64_t i = 0; i < rows.rows; i++)
        for (int64_t j = 0; j < rows.columns; j++)
            lw_matrix_set(columns, j, i, lw_matrix_get(rows, i, j));
    lw_cholesky_solve(factor, columns);
    for (int64_t i = 0; i < rows.rows; i++)
        for (int64_t j = 0; j < rows.columns; j++)
            lw_matrix_set(rows, i, j,
                          lw_matrix_get(columns, j, i) + lw_matrix_get(own->mean, 0, j));
    return LW_OK;
}

/* Filters stay as they are, which is midway between receptive fields and basis functions. */
static lw_status undo(const lw_model *model, bool filters, lw_matrix rows, lw_error *err) {
    if (filters || !whitens(model)) return LW_OK;
    lw_pool pool = {0};
    lw_status status = restore(model->stage, rows, &pool, err);
    lw_pool_free(&pool);
    return status;
}

static double log_jacobian(const lw_model *model) {
    return whitens(model) ? lw_matrix_get(((const stage *)model->stage)->log_determinant, 0, 0) : 0;
}

const lw_input_stage lw_whitening_stage = {
    .table = table,
    .size = sizeof(stage),
    .prepare = lw_patches_prepare,
    .build = build,
    .fit = fit,
    .count = lw_patches_count,
    .read = read_rows,
    .undo = undo,
    .changes = changes,
    .log_jacobian = log_jacobian,
};
