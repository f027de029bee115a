/* The score of a model in training on the rows that are held out. */
#include <math.h>

#include "model/train/run.h"
#include "model/use.h"

enum { BLOCK = 256 };

static double squared_error(lw_matrix outputs, lw_matrix targets) {
    double sum = 0;
    for (int64_t i = 0; i < outputs.rows; i++)
        for (int64_t j = 0; j < outputs.columns; j++)
            sum += pow(lw_matrix_get(outputs, i, j) - lw_matrix_get(targets, i, j), 2);
    return sum / (double)outputs.columns;
}

static lw_status score_rows(const lw_run *run, lw_request *request, double *score, lw_error *err) {
    const lw_model *model = run->model;
    const lw_model_kind *kind = model->kind;
    int64_t count = run->order.held_count, height = LW_MIN(BLOCK, count);
    lw_batch block = lw_batch_new(&run->loader, height, &request->pool);
    lw_matrix outputs = lw_matrix_new(&request->pool, model->precision, height, model->outputs);
    request->settings = lw_pool_zeroed(&request->pool, 1, kind->verbs[LW_PREDICT].size + 1);
    if (request->pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_settings_parse(kind->verbs[LW_PREDICT].table, NULL, request->settings, err));
    lw_errors errors = {0};
    double loss = 0;
    for (; request->first < count; request->first += height) {
        const int64_t *rows = run->order.held + request->first;
        block.inputs.rows = outputs.rows = LW_MIN(height, count - request->first);
        lw_loader_inputs(&run->loader, rows, 0, 0, block.inputs);
        lw_batch_read_labels(&block, &run->loader, rows);
        if (kind->loss) {
            double sum = 0;
            LW_TRY(kind->loss(model, request, (int)run->at->stage, &block, &sum, err));
            loss += sum;
        } else {
            LW_TRY(kind->predict(model, request, block.inputs, outputs, err));
            lw_errors_add(&errors, &run->loader, rows, 0, outputs);
            loss += squared_error(outputs, block.targets);
        }
    }
    *score = kind->loss || run->config->held.count > 0 ? loss / (double)count
             : model->task == LW_REGRESS               ? sqrt(errors.squared / errors.count)
                                                       : errors.wrong / errors.count;
    return LW_OK;
}

lw_status lw_validate(lw_run *run, double *score, lw_error *err) {
    lw_request request = {.job = &run->job, .loader = &run->loader, .result = run->training.result};
    lw_status status = score_rows(run, &request, score, err);
    lw_pool_free(&request.pool);
    return status;
}
