/* What the analysis can say of every row, also of those that it did not sample: its kernel PCA
 * coordinates, and its denoised label. Both come from the first subsample, at the layer's best
 * width. No row's own label has a part in its prediction. */
#include <math.h>

#include "analysis/held_out.h"
#include "analysis/measures/judge.h"
#include "base/error.h"
#include "data/missing.h"
#include "kernel/kpca.h"
#include "linalg/blas.h"

enum { CHUNK_ROWS = 256, CHUNK_ENTRIES = 1 << 23 };

typedef struct {
    lw_study *study;
    const lw_repeat *drawn;
    lw_result *result;
    int64_t layer;
    lw_cells cells;
    lw_kpca kpca;
    lw_matrix coordinates; /* of all rows, in the result; no columns unless asked for */

    bool denoises;
    lw_matrix coefficients; /* from the leading coordinates to the labels */
    lw_matrix residuals;    /* of the sample's rows, held out */
    lw_judge judge;
    lw_pool pool;
} pass;

static lw_status fit_labels(pass *p, lw_error *err) {
    const lw_repeat *drawn = p->drawn;
    lw_matrix y = drawn->targets.y;
    int64_t usable = LW_MIN(p->kpca.count, lw_search_limit(drawn->count, drawn->rank));
    lw_basis basis = {lw_matrix_rows(p->kpca.vectors, 0, usable), p->kpca.values, p->kpca.count};
    lw_held_out best;
    LW_TRY(lw_held_out_search(basis, y, &drawn->groups, &best, err));
    int64_t d = basis.vectors.rows = best.dimension;
    lw_matrix scaled = lw_matrix_new(&p->pool, LW_FLOAT64, d, y.rows);
    p->coefficients = lw_matrix_new(&p->pool, LW_FLOAT64, d, y.columns);
    p->residuals = lw_matrix_new(&p->pool, LW_FLOAT64, y.rows, y.columns);
    if (p->pool.failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < d; k++)
        for (int64_t i = 0; i < y.rows; i++)
            lw_matrix_set(scaled, k, i, lw_matrix_get(basis.vectors, k, i) / sqrt(basis.values[k]));
    lw_multiply(1, scaled, LW_PLAIN, y, LW_PLAIN, 0, p->coefficients);
    return lw_held_out_residuals(basis, y, &drawn->groups, p->residuals, err);
}

/* `*next` is the position in the sample of its next row, since those ascend. */
static void judge_chunk(pass *p, int64_t top, lw_matrix coordinates, lw_matrix predicted,
                        int64_t *next) {
    const lw_repeat *drawn = p->drawn;
    lw_matrix_clear(predicted);
    lw_multiply(1, lw_matrix_columns(coordinates, 0, p->coefficients.rows), LW_PLAIN,
                p->coefficients, LW_PLAIN, 1, predicted);
    for (int64_t i = 0; i < predicted.rows; i++) {
        double *values = lw_matrix_row(predicted, i);
        bool sampled = *next < drawn->count && drawn->rows[*next] == top + i;
        for (int64_t j = 0; sampled && j < predicted.columns; j++)
            values[j] =
                lw_matrix_get(drawn->targets.y, *next, j) - lw_matrix_get(p->residuals, *next, j);
        *next += sampled;
        lw_judge_row(&p->judge, top + i, values, sampled);
    }
}

static lw_status visit_rows(pass *p, lw_error *err) {
    int64_t total = p->study->data.rows, features = p->cells.array->columns, next = 0;
    int64_t step = LW_MAX(LW_MIN(CHUNK_ROWS, CHUNK_ENTRIES / features), 1);
    int64_t used = p->kpca.weights.rows = LW_MAX(p->coefficients.rows, p->coordinates.columns);
    lw_matrix x = lw_matrix_new(&p->pool, LW_FLOAT64, step, features);
    lw_matrix coordinates = lw_matrix_new(&p->pool, LW_FLOAT64, step, used);
    lw_matrix predicted = lw_matrix_new(&p->pool, LW_FLOAT64, step, p->drawn->y.columns);
    if (p->pool.failed) return lw_fail_memory(err);
    for (int64_t top = 0; top < total; top += step) {
        x.rows = coordinates.rows = predicted.rows = LW_MIN(step, total - top);
        lw_cells_read(&p->cells, top, 0, x);
        LW_TRY(lw_kpca_transform(&p->kpca, x, coordinates, err));
        if (p->coordinates.data)
            lw_matrix_copy(lw_matrix_rows(p->coordinates, top, x.rows),
                           lw_matrix_columns(coordinates, 0, p->coordinates.columns));
        if (p->denoises) judge_chunk(p, top, coordinates, predicted, &next);
        if (!lw_job_advance(&p->study->job, x.rows)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}

static lw_status describe(pass *p, lw_error *err) {
    lw_study *study = p->study;
    const lw_trial *trial = lw_study_trial(study, p->layer, 0);
    const lw_repeat *drawn = p->drawn;
    const lw_layer *layer = &study->data.layers->items[p->layer];
    int64_t wanted = LW_MIN(LW_MAX(study->settings.coordinates, 0), drawn->count);
    LW_TRY(lw_cells_open(&p->cells, layer->array, err));
    LW_TRY(lw_missing_refuse_layer(&p->cells, NULL, study->data.rows, layer->name, err));
    lw_sample sample = lw_study_sample(study, &p->cells, p->layer, drawn->rows, drawn->count);
    lw_kpca_request request = {
        .rank = LW_MAX(wanted, p->denoises ? lw_search_limit(drawn->count, drawn->rank) : 0),
        .quantile = study->settings.quantiles.values[trial->best_width],
        .type = trial->widths[trial->best_width].is_double ? LW_FLOAT64 : LW_FLOAT32,
        .job = &study->job};
    LW_TRY(lw_kpca_fit(&sample, &request, &p->kpca, err));
    if (wanted > 0) {
        void *data;
        LW_TRY(lw_result_row_array(study, p->result, layer->name, "coordinates", LW_FLOAT32, wanted,
                                   &data, err));
        p->coordinates = lw_matrix_over(data, LW_FLOAT32, study->data.rows, wanted);
    }
    if (p->denoises) {
        LW_TRY(fit_labels(p, err));
        LW_TRY(lw_judge_begin(&p->judge, study, p->layer, p->result, &p->pool, err));
    }
    LW_TRY(visit_rows(p, err));
    json_t *entry = lw_result_layer(p->result, p->layer);
    if (lw_kernel_has_width(sample.kernel))
        lw_json_set(entry, "quantile", lw_json_real(request.quantile), &p->result->failed);
    if (p->denoises) lw_judge_end(&p->judge, entry, &p->result->failed);
    return LW_OK;
}

lw_status lw_study_rows(lw_study *study, lw_result *result, lw_error *err) {
    const lw_labels *labels = &study->data.labels;
    bool denoises = study->measures & (LW_MEASURE_SUSPECTS | LW_MEASURE_CLASS_ERRORS);
    if (!denoises && study->settings.coordinates == LW_UNSET) return LW_OK;
    void *origins;
    LW_TRY(lw_result_row_array(study, result, NULL, "rows", LW_INT64, 0, &origins, err));
    for (int64_t i = 0; i < study->data.rows; i++)
        ((int64_t *)origins)[i] = lw_study_origin(study, i);
    json_t *names = denoises ? lw_result_set(result, "label_names", json_array()) : NULL;
    for (int64_t j = 0; denoises && j < labels->columns; j++)
        lw_json_add(names, lw_json_string(labels->names[j]), &result->failed);

    lw_job_stage(&study->job, "visiting every row", study->data.layers->count * study->data.rows);
    lw_status status = LW_OK;
    for (int64_t layer = 0; status == LW_OK && layer < study->data.layers->count; layer++) {
        pass p = {study, &study->repeats[0], result, layer, .denoises = denoises};
        status = describe(&p, err);
        lw_kpca_free(&p.kpca);
        lw_cells_close(&p.cells);
        lw_pool_free(&p.pool);
    }
    return status;
}
