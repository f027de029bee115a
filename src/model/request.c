#include "model/request.h"

lw_matrix lw_request_start(lw_request *request, const char *stage, int64_t height) {
    const lw_loader *loader = request->loader;
    request->first = request->next = 0;
    request->scratch = NULL;
    lw_job_stage(request->job, stage, loader->rows);
    return lw_matrix_new(&request->pool, loader->model->precision, LW_MIN(height, loader->rows),
                         loader->model->features);
}

bool lw_request_next(lw_request *request, lw_matrix *block) {
    int64_t left = request->loader->rows - request->next;
    if (!lw_job_advance(request->job, request->next - request->first) || request->pool.failed ||
        left == 0)
        return false;
    block->rows = LW_MIN(block->rows, left);
    request->first = request->next;
    request->next += block->rows;
    lw_loader_inputs(request->loader, NULL, request->first, 0, *block);
    return true;
}

lw_status lw_request_status(const lw_request *request, lw_error *err) {
    if (request->pool.failed) return lw_fail_memory(err);
    return request->next < request->loader->rows ? lw_fail_cancelled(err) : LW_OK;
}

lw_status lw_request_array(lw_request *request, const char *name, lw_type type, int axes,
                           const int64_t *shape, lw_matrix *values, lw_error *err) {
    lw_array *array;
    void *data;
    LW_TRY(lw_array_create(type, axes, shape, &array, &data, err));
    *values = lw_matrix_over(data, type, array->rows, array->columns);
    return lw_layers_take(request->result->arrays, name, array, err);
}
