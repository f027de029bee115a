#include "model/learner.h"

#include <math.h>

#include "simd/draws.h"

static void read_inputs(const void *loader, int64_t first, lw_matrix out) {
    lw_loader_inputs(loader, NULL, first, 0, out);
}

lw_row_source lw_loader_source(const lw_loader *loader) {
    return (lw_row_source){loader->rows, loader->model->features,
                           lw_precision_for(loader->cells.array->type), loader, read_inputs};
}

lw_status lw_request_visit(const lw_model *model, lw_request *request, int64_t height,
                           lw_block_visit *visit, void *sums, lw_error *err) {
    int64_t rows = request->loader->rows;
    lw_matrix block = lw_matrix_new(&request->pool, model->kind->precision, LW_MIN(height, rows),
                                    model->features);
    if (!block.data) return lw_fail_memory(err);
    lw_job_stage(request->job, "scoring", rows);
    for (request->first = 0; request->first < rows; request->first += block.rows) {
        block.rows = LW_MIN(height, rows - request->first);
        lw_loader_inputs(request->loader, NULL, request->first, 0, block);
        LW_TRY(visit(model, request, block, sums, err));
        if (!lw_job_advance(request->job, block.rows)) return lw_fail_cancelled(err);
    }
    return LW_OK;
}

double lw_unscaled_squares(const lw_model *model, lw_matrix differences) {
    const double *factor = model->factor.data;
    double sum = 0;
    for (int64_t i = 0; i < differences.rows; i++)
        for (int64_t j = 0; j < differences.columns; j++) {
            double difference = lw_matrix_get(differences, i, j) / factor[j];
            sum += difference * difference;
        }
    return sum;
}

void lw_request_set_rmse(const lw_model *model, lw_request *request, double squares) {
    double values = (double)request->loader->rows * (double)model->features;
    lw_result_set(request->result, "rmse", lw_json_real(sqrt(squares / values)));
}

const lw_setting lw_reconstruction_table[] = {
    {"reconstruct", LW_SET_SWITCH, 0, NULL, NULL,
     "add the array 'reconstruction': the inputs as rebuilt from the code, in their own units"},
    {0},
};

lw_status lw_request_reconstruction(const lw_model *model, lw_request *request, lw_matrix block,
                                    lw_error *err) {
    const double *shift = model->shift.data, *factor = model->factor.data;
    for (int64_t i = 0; i < block.rows; i++)
        for (int64_t j = 0; j < block.columns; j++)
            lw_matrix_set(block, i, j, lw_matrix_get(block, i, j) / factor[j] + shift[j]);
    if (model->kind->stage->undo) LW_TRY(model->kind->stage->undo(model, false, block, err));
    lw_matrix_copy(request->rebuilt, block);
    return LW_OK;
}

lw_status lw_request_copy(lw_request *request, lw_matrix from, lw_matrix *copy, lw_error *err) {
    *copy = lw_matrix_new(&request->pool, from.type, from.rows, from.columns);
    if (!copy->data) return lw_fail_memory(err);
    lw_matrix_copy(*copy, from);
    return LW_OK;
}

void lw_fill_normal(lw_matrix m, double deviation, lw_random random) {
    const lw_draw_loops *draws = lw_simd_draws();
    for (int64_t i = 0; i < m.rows; i++) {
        float *row = lw_matrix_row(m, i);
        draws->normal(&random, m.columns, row);
        for (int64_t j = 0; j < m.columns; j++) row[j] *= (float)deviation;
    }
}
