/* lw_reliability: checks the inputs, and runs one method on each layer in turn. */
#include <inttypes.h>
#include <math.h>

#include <layerwise/reliability.h>

#include "base/error.h"
#include "kernel/related/groups.h"
#include "kernel/ridge/ridge.h"
#include "reliability/neighbourhood.h"
#include "reliability/summary.h"

/* With a given width, a row is not far while a training row lies within five of them. */
static const double FAR_EXPONENT = 12.5;

/* A number in the result: in the estimates, in an array, as a JSON value and as its text. */
static const double BYTES_PER_FIGURE = 120;

static lw_status check_memory(const lw_reliability_run *run, lw_error *err) {
    const lw_reliability_settings *settings = &run->settings;
    const lw_layers *layers = run->inputs.train.layers;
    int64_t rows = run->inputs.train.rows, columns = run->inputs.train.labels.columns;
    double largest = 0, tests = (double)run->inputs.test_rows;
    /* A block of distances, and the copy of up to 384 features that lw_pairwise makes. */
    double block = 8.0 * (double)rows * (double)(lw_block_rows(rows) + 384);
    for (int64_t i = 0; i < layers->count; i++) {
        int64_t features = layers->items[i].array->columns;
        double own =
            lw_has_kernel_matrix(settings)
                ? lw_ridge_memory(settings->fitted_rows, features, columns)
            : settings->method == LW_LOCAL_RDE
                ? lw_neighbourhood_memory(rows, features, settings->neighbours, lw_threads())
                : 0;
        largest = fmax(largest, own + 8 * ((double)rows + tests) * (double)(features + LW_PAD));
    }
    double kept = 24.0 * (double)rows * (double)columns +
                  BYTES_PER_FIGURE * tests * (double)layers->count * (double)(columns + 3);
    return lw_memory_check(largest + kept + block, "estimating error bars",
                           lw_has_kernel_matrix(settings) ? "use --method lrde, or fewer rows"
                           : settings->method == LW_LOCAL_RDE
                               ? "lower --neighbors, or use fewer rows or features"
                               : "use fewer rows or features",
                           err);
}

static lw_status estimate(lw_local_fit *fit, lw_error *err) {
    const lw_reliability_settings *settings = fit->settings;
    LW_TRY(lw_local_fit_prepare(fit, err));
    if (!isnan(settings->width)) {
        fit->rate = fmin(fmax(pow(fit->unit / settings->width, 2) / 2, 1e-36), 1e36);
        fit->far_beyond = fmax(fit->far_beyond, FAR_EXPONENT / fit->rate);
    }
    static lw_status (*const methods[])(lw_local_fit *,
                                        lw_error *) = {[LW_GAUSSIAN_PROCESS] = lw_gaussian_process,
                                                       [LW_PARZEN] = lw_parzen,
                                                       [LW_LOCAL_RDE] = lw_local_rde,
                                                       [LW_HELD_OUT_RIDGE] = lw_held_out_ridge};
    LW_TRY(methods[settings->method](fit, err));
    if (settings->raw || settings->data.task != LW_REGRESS) return LW_OK;
    return lw_local_fit_calibrate(fit, err);
}

/* Without test labels, the left-out training rows stand in for the test rows. */
static lw_status evaluate_on_training(const lw_local_task *task, lw_local_fit *fit,
                                      lw_evaluation *evaluation, lw_error *err) {
    const lw_queries *validation = &fit->validation;
    lw_estimates estimates =
        lw_estimates_of(task, fit, validation, NULL, validation->x.rows, &fit->pool);
    lw_answers truth =
        lw_answers_of_rows(task, (lw_items){validation->own, validation->x.rows}, &fit->pool);
    if (fit->pool.failed) return lw_fail_memory(err);
    return lw_evaluate(task, &estimates, &truth, NULL, evaluation, err);
}

static lw_status keep(lw_reliability_run *run, lw_local_fit *fit, lw_layer_estimates *layer,
                      lw_error *err) {
    const lw_answers *predictions = run->predictions.known ? &run->predictions : NULL;
    double given = run->settings.width;
    *layer = (lw_layer_estimates){
        .test = lw_estimates_of(&run->task, fit, &fit->test, run->inputs.complete,
                                run->inputs.test_rows, &run->pool),
        .width = isnan(given) ? fit->unit / sqrt(2 * fit->rate) : given,
        .lambda = fit->lambda,
        .locality = fit->locality,
        .scaling = fit->scaling,
        .validation_error = lw_validation_loss(&fit->validation, fit->y, LW_MEAN_SQUARE),
        .truncated = fit->test.truncated};
    if (run->pool.failed) return lw_fail_memory(err);
    if (predictions) lw_estimates_distrust(&run->task, predictions, &layer->test);
    if (!run->truth.known) return evaluate_on_training(&run->task, fit, &layer->evaluation, err);
    return lw_evaluate(&run->task, &layer->test, &run->truth, predictions, &layer->evaluation, err);
}

static lw_status run_layer(lw_reliability_run *run, int64_t index, lw_error *err) {
    /* A window's class shares fix their variance, so the Brier score judges both. */
    lw_scoring_rule rule = run->settings.data.task == LW_REGRESS ? LW_CRPS : LW_MEAN_SQUARE;
    lw_local_fit fit = {.settings = &run->settings,
                        .job = &run->job,
                        .y = run->task.y,
                        .groups = &run->groups,
                        .rule = rule,
                        .rate = NAN,
                        .lambda = run->settings.lambda,
                        .locality = run->settings.locality};
    lw_status status = lw_inputs_load(&run->inputs, index, &fit, err);
    if (status == LW_OK) status = estimate(&fit, err);
    if (status == LW_OK) status = keep(run, &fit, &run->layers[index], err);
    lw_pool_free(&fit.pool);
    return status;
}

static lw_status read_answers(lw_reliability_run *run, lw_error *err) {
    const lw_reliability_settings *settings = &run->settings;
    lw_answer_source source = {run->inputs.test_labels, "test-labels",
                               run->inputs.test_rows,   settings->data.drop_missing,
                               .may_be_unseen = true,   .unlabelled = settings->data.unlabelled};
    LW_TRY(lw_answers_read(&run->task, source, &run->pool, &run->truth, err));
    source.array = run->inputs.predictions;
    source.flag = "predictions";
    source.may_be_unseen = false;
    return lw_answers_read(&run->task, source, &run->pool, &run->predictions, err);
}

static lw_status run_layers(lw_reliability_run *run, const char *labels_file, lw_result **result,
                            lw_error *err) {
    const lw_dataset *train = &run->inputs.train;
    run->settings.data.task = train->labels.task;
    LW_TRY(lw_reliability_resolve_defaults(&run->settings, train->rows, err));
    LW_TRY(check_memory(run, err));
    LW_TRY(lw_local_task_create(&train->labels, labels_file, &run->pool, &run->task, err));
    LW_TRY(read_answers(run, err));
    LW_TRY(lw_related_rows(train, run->settings.groups, &run->pool, &run->groups, err));
    if (lw_has_kernel_matrix(&run->settings) && run->settings.fitted_rows < train->rows)
        lw_note(&train->layers->notes,
                "a random %" PRId64 " of the training rows were fitted; --method ridge takes all",
                run->settings.fitted_rows);
    run->layers = LW_NEW(&run->pool, lw_layer_estimates, train->layers->count);
    if (!run->layers) return lw_fail_memory(err);
    for (int64_t i = 0; i < train->layers->count; i++) LW_TRY(run_layer(run, i, err));
    LW_TRY(lw_result_create("reliability", &run->job, result, err));
    LW_TRY(lw_frame_ids(run->inputs.test->items[0].array, &(*result)->ids, err));
    lw_reliability_summarise(run, *result);
    lw_result_list_ids(*result);
    return LW_OK;
}

lw_status lw_reliability(const lw_layers *train, const lw_array *labels, const lw_layers *test,
                         const lw_options *options, lw_result **result, lw_error *err) {
    *result = NULL;
    if (!labels) return lw_fail(err, LW_ERR_ARGUMENT, "error bars need the training rows' labels");
    lw_reliability_run run = {0};
    LW_TRY(lw_job_begin(&run.job, options, lw_reliability_table, &run.settings, err));
    lw_status status = lw_inputs_prepare(train, labels, test, &run.settings, &run.inputs, err);
    if (status == LW_OK) status = run_layers(&run, labels->file, result, err);
    lw_inputs_free(&run.inputs);
    lw_pool_free(&run.pool);
    lw_job_end(&run.job);
    return lw_result_finish(result, status, err);
}
