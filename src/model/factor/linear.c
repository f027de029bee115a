#include "model/factor/linear.h"

#include <inttypes.h>

#include "linalg/blas.h"

lw_status lw_linear_prepare(const lw_model *model, const lw_training *training, int64_t *hidden,
                            lw_error *err) {
    int64_t rows = training->loader->rows, most = LW_MIN(model->features, rows);
    if (*hidden == LW_UNSET) *hidden = LW_MAX(1, LW_MIN(model->features, rows - 1));
    if (*hidden <= most) return LW_OK;
    return lw_fail(err, LW_ERR_DATA,
                   "%" PRId64 " rows of %" PRId64 " features have at most %" PRId64
                   " components; lower --hidden",
                   rows, model->features, most);
}

lw_status lw_linear_check(const lw_model *model, int64_t hidden, lw_error *err) {
    if (hidden >= 1 && hidden <= model->features) return LW_OK;
    return lw_fail(err, LW_ERR_FORMAT, "the model is damaged: its number of components is wrong");
}

void lw_linear_project(lw_matrix x, lw_matrix mean, lw_matrix unmixing, lw_matrix components) {
    const double *centre = mean.data;
    for (int64_t i = 0; i < x.rows; i++) {
        double *row = lw_matrix_row(x, i);
        for (int64_t j = 0; j < x.columns; j++) row[j] -= centre[j];
    }
    lw_multiply(1, x, LW_PLAIN, unmixing, LW_TRANSPOSED, 0, components);
}

lw_status lw_linear_reconstruct(const lw_model *model, lw_request *request, lw_matrix components,
                                lw_matrix mean, lw_matrix mixing, lw_matrix x, lw_error *err) {
    if (!lw_request_reconstructs(request)) return LW_OK;
    for (int64_t i = 0; i < x.rows; i++) lw_matrix_copy(lw_matrix_rows(x, i, 1), mean);
    lw_multiply(1, components, LW_PLAIN, mixing, LW_PLAIN, 1, x);
    return lw_request_reconstruction(model, request, x, err);
}

lw_status lw_linear_scratch(lw_request *request, int64_t rows, int64_t hidden,
                            lw_matrix *components, lw_error *err) {
    if (!request->scratch) request->scratch = LW_NEW(&request->pool, double, rows *hidden);
    *components = lw_matrix_over(request->scratch, LW_FLOAT64, rows, hidden);
    return request->scratch ? LW_OK : lw_fail_memory(err);
}
