/* What the analysis can say of every row, also of those that it did not sample: its kernel PCA
 * coordinates, and its denoised label. Both come from the first subsample, at the layer's best
 * width. No row's own label has a part in its prediction. */
#include <stdlib.h>

#include <math.h>

#include "analysis/measures/label_errors.h"
#include "analysis/measures/regression.h"
#include "base/error.h"
#include "data/missing.h"
#include "data/rows/axis.h"
#include "kernel/kpca.h"
#include "linalg/blas.h"

enum { CHUNK_ROWS = 256, CHUNK_ENTRIES = 1 << 23 };

typedef struct {
    const lw_run_input *input;
    const lw_subsample *drawn;
    int64_t layer;
    lw_cells cells;
    lw_kpca kpca;
    lw_matrix coordinates; /* of all rows, in the result; no columns unless asked for */

    bool denoises;
    lw_matrix coefficients; /* from the leading coordinates to the labels */
    lw_matrix residuals;    /* of the sample's rows, held out */
    lw_label_errors errors;
    lw_pool pool;
} row_pass;

static lw_status fit_labels(row_pass *p, lw_error *err) {
    const lw_subsample *drawn = p->drawn;
    lw_matrix y = drawn->targets.y;
    int64_t usable = LW_MIN(p->kpca.count, p->input->method->components);
    lw_basis basis = {lw_matrix_rows(p->kpca.vectors, 0, usable), p->kpca.values, p->kpca.count};
    lw_basis_fit best;
    LW_TRY(lw_basis_search(basis, y, &drawn->groups, &best, err));
    int64_t d = basis.vectors.rows = best.dimension;
    lw_matrix scaled = lw_matrix_new(&p->pool, LW_FLOAT64, d, y.rows);
    p->coefficients = lw_matrix_new(&p->pool, LW_FLOAT64, d, y.columns);
    p->residuals = lw_matrix_new(&p->pool, LW_FLOAT64, y.rows, y.columns);
    if (p->pool.failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < d; k++)
        for (int64_t i = 0; i < y.rows; i++)
            lw_matrix_set(scaled, k, i, lw_matrix_get(basis.vectors, k, i) / sqrt(basis.values[k]));
    lw_multiply(1, scaled, LW_PLAIN, y, LW_PLAIN, 0, p->coefficients);
    return lw_basis_residuals(basis, y, &drawn->groups, p->residuals, err);
}

/* `*next` is the position in the sample of its next row, since those ascend. */
static void check_chunk(row_pass *p, int64_t top, lw_matrix coordinates, lw_matrix predicted,
                        int64_t *next) {
    const lw_subsample *drawn = p->drawn;
    lw_matrix_clear(predicted);
    lw_multiply(1, lw_matrix_columns(coordinates, 0, p->coefficients.rows), LW_PLAIN,
                p->coefficients, LW_PLAIN, 1, predicted);
    for (int64_t i = 0; i < predicted.rows; i++) {
        double *values = lw_matrix_row(predicted, i);
        bool sampled = *next < drawn->rows.count && drawn->rows.at[*next] == top + i;
        for (int64_t j = 0; sampled && j < predicted.columns; j++)
            values[j] =
                lw_matrix_get(drawn->targets.y, *next, j) - lw_matrix_get(p->residuals, *next, j);
        *next += sampled;
        lw_label_errors_row(&p->errors, top + i, values, sampled);
    }
}

static lw_status visit_rows(row_pass *p, lw_error *err) {
    int64_t total = p->input->subsample->data->rows, features = p->cells.array->columns, next = 0;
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
        if (p->denoises) check_chunk(p, top, coordinates, predicted, &next);
        if (!lw_job_advance(p->input->method->job, x.rows)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}

static lw_status describe(row_pass *p, lw_error *err) {
    const lw_run_input *input = p->input;
    lw_outcome outcome = lw_outcome_of(input->outcomes, p->layer, 0);
    int width = (int)outcome.figures->best_width;
    const lw_subsample *drawn = p->drawn;
    const lw_layer *layer = &input->subsample->data->layers->items[p->layer];
    int64_t wanted = LW_MIN(input->method->coordinates, drawn->rows.count);
    LW_TRY(lw_cells_open(&p->cells, layer->array, err));
    LW_TRY(
        lw_missing_refuse_layer(&p->cells, NULL, input->subsample->data->rows, layer->name, err));
    lw_sample sample = lw_method_sample(input->method, &p->cells, layer->name, drawn->rows);
    lw_kpca_request request = {.rank =
                                   LW_MAX(wanted, p->denoises ? p->input->method->components : 0),
                               .quantile = input->method->quantiles.values[width],
                               .type = outcome.widths[width].is_double ? LW_FLOAT64 : LW_FLOAT32,
                               .job = input->method->job};
    LW_TRY(lw_kpca_fit(&sample, &request, &p->kpca, err));
    if (wanted > 0) {
        void *data;
        LW_TRY(lw_row_array_add(input, layer->name, "coordinates", LW_FLOAT32, wanted, &data, err));
        p->coordinates = lw_matrix_over(data, LW_FLOAT32, input->subsample->data->rows, wanted);
    }
    if (p->denoises) {
        LW_TRY(fit_labels(p, err));
        LW_TRY(lw_label_errors_begin(&p->errors, input, p->layer, &p->pool, err));
    }
    LW_TRY(visit_rows(p, err));
    json_t *entry = input->entries[p->layer];
    if (lw_kernel_has_width(sample.kernel))
        lw_json_set(entry, "quantile", lw_json_real(request.quantile), &input->result->failed);
    if (p->denoises) lw_label_errors_end(&p->errors, entry, &input->result->failed);
    return LW_OK;
}

static int compare_origins(const void *first, const void *second) {
    const int64_t *a = first, *b = second;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] > b[1]) - (a[1] < b[1]);
}

/* Rows that were sorted by their ids get back the user's order, in the result's arrays from `first`
 * on, and the ids go with them. */
static lw_status restore_order(const lw_run_input *input, const int64_t *origins, int64_t first,
                               lw_error *err) {
    const lw_dataset *data = input->subsample->data;
    LW_LOCAL_POOL(pool);
    LW_LOCAL_ARRAY(named);
    int64_t *pairs = LW_NEW(&pool, int64_t, 2 * data->rows), *rows = lw_identity(&pool, data->rows);
    if (pool.failed) return lw_fail_memory(err);
    bool moved = false;
    for (int64_t i = 0; i < data->rows; i++) {
        pairs[2 * i] = data->kept ? data->kept[i] : origins[i];
        pairs[2 * i + 1] = i;
    }
    qsort(pairs, data->rows, 2 * sizeof *pairs, compare_origins);
    for (int64_t i = 0; i < data->rows; i++) moved |= (rows[i] = pairs[2 * i + 1]) != i;
    lw_layers *arrays = input->result->arrays;
    for (int64_t k = first; moved && k < arrays->count; k++)
        LW_TRY(lw_axis_keep_rows(&arrays->items[k].array, rows, data->rows, err));
    LW_TRY(lw_array_select(lw_dataset_named_layer(data), rows, data->rows, NULL, 0, &named, err));
    return lw_frame_ids(named, &input->result->ids, err);
}

static lw_status measure(const lw_run_input *input, lw_error *err) {
    lw_result *result = input->result;
    const lw_labels *labels = &input->subsample->data->labels;
    bool denoises = input->suspects || input->class_errors;
    void *origins;
    int64_t first = result->arrays->count;
    LW_TRY(lw_row_array_add(input, NULL, "rows", LW_INT64, 0, &origins, err));
    for (int64_t i = 0; i < input->subsample->data->rows; i++)
        ((int64_t *)origins)[i] = lw_subsample_origin(input->subsample, i);
    json_t *names = denoises ? lw_result_set(result, "label_names", json_array()) : NULL;
    for (int64_t j = 0; denoises && j < labels->columns; j++)
        lw_json_add(names, lw_json_string(labels->names[j]), &result->failed);

    lw_job_stage(input->method->job, "visiting every row",
                 input->subsample->data->layers->count * input->subsample->data->rows);
    lw_status status = LW_OK;
    for (int64_t layer = 0; status == LW_OK && layer < input->subsample->data->layers->count;
         layer++) {
        row_pass p = {input, input->subsample, layer, .denoises = denoises};
        status = describe(&p, err);
        lw_kpca_free(&p.kpca);
        lw_cells_close(&p.cells);
        lw_pool_free(&p.pool);
    }
    LW_TRY(status);
    return restore_order(input, origins, first, err);
}

/* One pass over the rows serves all three. */
const lw_measure lw_measure_class_errors = {LW_NEEDS_SPECTRUM | LW_NEEDS_EXACT, .of_run = measure};
const lw_measure lw_measure_suspects = {LW_NEEDS_SPECTRUM | LW_NEEDS_EXACT, .of_run = measure};
const lw_measure lw_measure_coordinates = {LW_NEEDS_SPECTRUM | LW_NEEDS_EXACT, .of_run = measure};
