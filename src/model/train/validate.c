/* The score of a model in training on the rows that are held out. */
#include <math.h>

#include "model/train/run.h"
#include "model/use.h"

enum { BLOCK = 256 };

typedef struct {
    lw_request request;
    lw_batch block;
    lw_matrix outputs;
    int64_t *classes;
    lw_errors errors;
    double loss;
} validation;

static lw_status score_block(const lw_run *run, validation *v, int64_t count, lw_error *err) {
    const lw_model *model = run->model;
    const int64_t *rows = run->order.held + v->request.first;
    v->block.inputs.rows = v->block.targets.rows = v->outputs.rows = count;
    lw_loader_inputs(&run->loader, rows, 0, 0, v->block.inputs);
    if (!model->kind->loss) {
        LW_TRY(model->kind->predict(model, &v->request, v->block.inputs, v->outputs, err));
        lw_errors_add(&v->errors, &run->loader, rows, 0, v->outputs);
        return LW_OK;
    }
    if (run->loader.labelled) lw_loader_targets(&run->loader, rows, 0, v->block.targets);
    for (int64_t i = 0; v->classes && i < count; i++) v->classes[i] = run->loader.classes[rows[i]];
    double sum = 0;
    LW_TRY(model->kind->loss(model, &v->request, (int)run->at->stage, &v->block, &sum, err));
    v->loss += sum;
    return LW_OK;
}

static lw_status score_all(lw_run *run, validation *v, lw_error *err) {
    const lw_model *model = run->model;
    lw_pool *pool = &v->request.pool;
    lw_type type = model->kind->precision;
    int64_t count = run->order.held_count, height = LW_MIN(BLOCK, count);
    v->request.settings = lw_pool_zeroed(pool, 1, model->kind->verbs[LW_PREDICT].size + 1);
    v->block.inputs = lw_matrix_new(pool, type, height, model->features);
    v->outputs = lw_matrix_new(pool, type, height, model->outputs);
    if (run->loader.labelled) v->block.targets = lw_matrix_new(pool, type, height, model->outputs);
    if (run->loader.classes) v->block.classes = v->classes = LW_NEW(pool, int64_t, height);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_settings_parse(model->kind->verbs[LW_PREDICT].table, NULL, v->request.settings, err));
    for (; v->request.first < count; v->request.first += height)
        LW_TRY(score_block(run, v, LW_MIN(height, count - v->request.first), err));
    return LW_OK;
}

lw_status lw_validate(lw_run *run, double *score, lw_error *err) {
    validation v = {
        .request = {.job = &run->job, .loader = &run->loader, .result = run->training.result}};
    lw_status status = score_all(run, &v, err);
    lw_pool_free(&v.request.pool);
    *score = run->model->kind->loss           ? v.loss / (double)run->order.held_count
             : run->model->task == LW_REGRESS ? sqrt(v.errors.squared / v.errors.count)
                                              : v.errors.wrong / v.errors.count;
    return status;
}
