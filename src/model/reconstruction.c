#include "model/reconstruction.h"

#include <math.h>

enum { BLOCK = 512 };

const lw_setting lw_reconstruction_table[] = {
    {"reconstruct", LW_SET_SWITCH, 0, NULL, NULL,
     "add the array 'reconstruction': the inputs as rebuilt from the code, in their own units"},
    {0},
};

/* x -= rebuilt. Returns the summed squares of that, with the scaling undone. */
static double subtract(const lw_model *model, lw_matrix x, lw_matrix rebuilt) {
    const double *factor = model->factor.data;
    double sum = 0;
    for (int64_t i = 0; i < x.rows; i++) {
#pragma omp simd reduction(+ : sum)
        for (int64_t j = 0; j < x.columns; j++) {
            double residual = lw_matrix_get(x, i, j) - lw_matrix_get(rebuilt, i, j);
            lw_matrix_set(x, i, j, residual);
            sum += pow(residual / factor[j], 2);
        }
    }
    return sum;
}

lw_status lw_visit_residuals(const lw_model *model, lw_request *request, lw_residual_visit *visit,
                             void *sums, double *rmse, lw_error *err) {
    lw_matrix block = lw_request_start(request, "scoring", BLOCK), layers[LW_MODEL_LAYERS] = {0};
    request->rebuilt = lw_matrix_new(&request->pool, block.type, block.rows, block.columns);
    for (int l = 0; l < model->layer_count; l++)
        layers[l] = lw_matrix_new(&request->pool, block.type, block.rows, model->layers[l].width);
    double squares = 0;
    while (lw_request_next(request, &block)) {
        for (int l = 0; l < model->layer_count; l++)
            request->rebuilt.rows = layers[l].rows = block.rows;
        LW_TRY(model->kind->encode(model, request, block, layers, err));
        squares += subtract(model, block, request->rebuilt);
        if (visit) visit(model, layers[0], block, sums);
    }
    *rmse = sqrt(squares / ((double)request->loader->rows * (double)model->features));
    return lw_request_status(request, err);
}

lw_status lw_score_reconstruction(const lw_model *model, lw_request *request, lw_error *err) {
    double rmse;
    LW_TRY(lw_visit_residuals(model, request, NULL, NULL, &rmse, err));
    lw_result_set(request->result, "rmse", lw_json_real(rmse));
    return LW_OK;
}
