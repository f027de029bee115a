/* lw_train: from arrays and options to a built model, then to the loop or a closed form. */
#include "model/train/train.h"

#include "model/input/columns.h"
#include "model/input/open.h"
#include "model/input/patches.h"
#include "model/input/scaling.h"
#include "model/input/whitening.h"
#include "model/train/run.h"
#include "model/use.h"

static lw_status check_config(const lw_model_kind *kind, const lw_train_config *config,
                              lw_error *err) {
    if (!config->inputs) return lw_fail(err, LW_ERR_ARGUMENT, "training needs --inputs");
    if (!config->labels && kind->labels == LW_NEEDS_LABELS)
        return lw_fail(err, LW_ERR_ARGUMENT, "train %s needs --labels", kind->name);
    if (config->labels && kind->labels == LW_NO_LABELS)
        return lw_fail(err, LW_ERR_ARGUMENT, "train %s takes no --labels", kind->name);
    return LW_OK;
}

static lw_status set_up(lw_run *run, lw_error *err) {
    lw_model *model = run->model;
    const lw_model_kind *kind = model->kind;
    LW_TRY(lw_loader_adopt(&run->loader, model, run->config->inputs, run->config->labels,
                           run->training.init, err));
    if (kind->prepare) LW_TRY(kind->prepare(model, &run->training, err));
    if (!kind->fit) LW_TRY(lw_loop_plan(run, err));
    LW_TRY(lw_model_build(model, err));
    lw_patches_note(model, run->loader.rows, run->loader.cells.array->rows, run->training.result);
    LW_TRY(lw_whitening_fit(model, &run->loader.cells, run->loader.rows, &run->job, err));
    if (model->target_mean.data)
        LW_TRY(lw_outputs_fit_scale(&run->loader.data.labels, run->config->one_target_scale, model,
                                    err));
    return lw_inputs_fit_scale(&run->loader, model, run->training.init, err);
}

static lw_status learn(lw_run *run, lw_error *err) {
    lw_model *model = run->model;
    const lw_model_kind *kind = model->kind;
    if (kind->fit) {
        LW_TRY(kind->fit(model, &run->training, err));
    } else {
        if (kind->start) LW_TRY(kind->start(model, &run->training, err));
        if (run->training.pool.failed) return lw_fail_memory(err);
        LW_TRY(lw_model_status(model, err));
        LW_TRY(lw_loop_run(run, err));
        if (kind->finish) LW_TRY(kind->finish(model, &run->training, err));
    }
    LW_TRY(lw_model_status(model, err));
    if (lw_model_is_finite(model)) return LW_OK;
    return lw_fail(err, LW_ERR_NUMERIC,
                   "the fitted model holds values that are not finite; try --scale standard");
}

static void summarise(lw_run *run, double seconds) {
    lw_result *result = run->training.result;
    lw_settings_record(run->model->table, run->model, result->settings, &result->failed);
    lw_settings_record(lw_job_table, &run->job, result->settings, &result->failed);
    lw_result_notes(result, run->loader.data.layers->notes);
    lw_model_describe(run->model, result);
    lw_columns_describe(run->model, result);
    lw_result_set(result, "rows", json_integer(run->loader.rows));
    if (run->loader.labelled)
        lw_result_set(result, "labels_read_as",
                      lw_json_string(run->loader.data.labels.description));
    lw_result_set(result, "seconds", lw_json_real(seconds));
    lw_result_set(result, "history", json_incref(run->history));
}

static lw_status train(lw_run *run, lw_model **init, lw_error *err) {
    double started = lw_seconds();
    run->model->seed = run->job.seed;
    run->history = json_array();
    if (!run->history) return lw_fail_memory(err);
    LW_TRY(lw_result_create("training", NULL, &run->training.result, err));
    if (run->model->init) LW_TRY(lw_model_load(run->model->init, init, err));
    run->training.init = *init ? *init : run->config->init;
    LW_TRY(set_up(run, err));
    LW_TRY(learn(run, err));
    summarise(run, lw_seconds() - started);
    return LW_OK;
}

lw_status lw_train(const lw_model_kind *kind, const lw_train_config *config,
                   const lw_options *options, lw_model **model, lw_result **result, lw_error *err) {
    lw_run run = {.config = config, .checkpoint_number = -1};
    lw_model *init = NULL;
    run.training =
        (lw_training){.job = &run.job, .loader = &run.loader, .stages = 1, .config = config};
    lw_status status = check_config(kind, config, err);
    if (status == LW_OK) status = lw_model_create(kind, options, &run.model, err);
    if (status == LW_OK)
        status = lw_job_begin(&run.job, run.model->options, run.model->table, run.model, err);
    if (status == LW_OK) {
        status = train(&run, &init, err);
        lw_job_end(&run.job);
    }
    status = lw_result_finish(&run.training.result, status, err);
    lw_model_free(init);
    lw_loader_close(&run.loader);
    lw_pool_free(&run.training.pool);
    json_decref(run.history);
    if (status != LW_OK) lw_model_free(run.model);
    *model = status == LW_OK ? run.model : NULL;
    if (result)
        *result = run.training.result;
    else
        lw_result_free(run.training.result);
    return status;
}

lw_status lw_model_train(const char *kind, const lw_array *inputs, const lw_array *labels,
                         const lw_options *options, lw_model **model, lw_result **result,
                         lw_error *err) {
    *model = NULL;
    if (result) *result = NULL;
    if (!kind || !lw_kind_named(kind) || !lw_kind_named(kind)->summary)
        return lw_fail(err, LW_ERR_ARGUMENT, "there is no kind of model named '%.100s'",
                       kind ? kind : "");
    lw_train_config config = {.inputs = inputs, .labels = labels};
    return lw_train(lw_kind_named(kind), &config, options, model, result, err);
}
