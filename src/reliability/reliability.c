/* lw_reliability: checks the inputs, and runs one method on each layer in turn. */
#include <math.h>

#include <layerwise/reliability.h>

#include "base/error.h"
#include "linalg/triangle.h"
#include "reliability/summary.h"

/* With a given width, a row is not far while a training row lies within five of them. */
static const double FAR_EXPONENT = 12.5;

/* A number in the result: in the outcome, in an array, as a JSON value and as its text. */
static const double BYTES_PER_FIGURE = 120;

static lw_status check_memory(const lw_reliability_study *study, lw_error *err) {
    const lw_reliability_settings *settings = &study->settings;
    const lw_layers *layers = study->inputs.train.layers;
    int64_t rows = study->inputs.train.rows, columns = study->inputs.train.labels.columns;
    double largest = 0, tests = (double)study->inputs.test_rows;
    for (int64_t i = 0; i < layers->count; i++) {
        int64_t features = layers->items[i].array->columns;
        double own = settings->method == LW_GAUSSIAN_PROCESS
                         ? lw_triangle_memory(rows) + 2 * lw_sweep_memory(rows)
                     : settings->method == LW_LOCAL_RDE
                         ? lw_local_rde_memory(rows, features, settings->neighbours)
                         : 0;
        largest = fmax(largest, own + 8 * ((double)rows + tests) * (double)(features + LW_PAD));
    }
    double kept = 24.0 * (double)rows * (double)columns +
                  BYTES_PER_FIGURE * tests * (double)layers->count * (double)(columns + 3);
    return lw_memory_check(
        largest + kept + lw_sweep_memory(rows), "estimating error bars",
        settings->method == LW_GAUSSIAN_PROCESS ? "use --method lrde, or fewer rows"
        : settings->method == LW_LOCAL_RDE      ? "lower --neighbors, or use fewer rows or features"
                                                : "use fewer rows or features",
        err);
}

static lw_status solve(lw_problem *problem, lw_error *err) {
    const lw_reliability_settings *settings = problem->settings;
    LW_TRY(lw_queries_prepare(problem, &problem->test, err));
    LW_TRY(lw_problem_survey(problem, err));
    if (!isnan(settings->width)) {
        problem->rate = fmin(fmax(pow(problem->unit / settings->width, 2) / 2, 1e-36), 1e36);
        problem->far_beyond = fmax(problem->far_beyond, FAR_EXPONENT / problem->rate);
    }
    if (settings->method == LW_GAUSSIAN_PROCESS) return lw_gaussian_process(problem, err);
    return settings->method == LW_PARZEN ? lw_parzen(problem, err) : lw_local_rde(problem, err);
}

static lw_status keep(lw_reliability_study *study, const lw_problem *problem,
                      lw_layer_outcome *layer, lw_error *err) {
    const lw_queries *held = &problem->held;
    double given = study->settings.width;
    *layer =
        (lw_layer_outcome){.width = isnan(given) ? problem->unit / sqrt(2 * problem->rate) : given,
                           .lambda = problem->lambda,
                           .locality = problem->locality,
                           .validation_error = lw_held_error(problem),
                           .crowded = problem->test.crowded};
    LW_TRY(lw_outcome_create(&study->task, problem, &problem->test, study->inputs.complete,
                             study->inputs.test_rows, &study->pool, &layer->test, err));
    if (study->predictions.known)
        lw_outcome_distrust(&study->task, &study->predictions, &layer->test);
    LW_TRY(lw_outcome_create(&study->task, problem, held, NULL, held->x.rows, &study->pool,
                             &layer->held, err));
    return lw_answers_of_rows(&study->task, held->own, held->x.rows, &study->pool,
                              &layer->held_labels, err);
}

static lw_status run_layer(lw_reliability_study *study, int64_t index, lw_error *err) {
    lw_problem problem = {.settings = &study->settings,
                          .job = &study->job,
                          .y = study->task.y,
                          .rate = NAN,
                          .lambda = study->settings.lambda,
                          .locality = study->settings.locality};
    lw_status status = lw_inputs_load(&study->inputs, index, &problem, err);
    if (status == LW_OK) status = solve(&problem, err);
    if (status == LW_OK) status = keep(study, &problem, &study->layers[index], err);
    lw_pool_free(&problem.pool);
    return status;
}

static lw_status read_answers(lw_reliability_study *study, lw_error *err) {
    const lw_reliability_settings *settings = &study->settings;
    lw_answer_source source = {settings->test_labels,   "test-labels",
                               study->inputs.test_rows, settings->data.drop_missing,
                               .may_be_unseen = true,   .unlabelled = settings->data.unlabelled};
    LW_TRY(lw_answers_read(&study->task, source, &study->pool, &study->truth, err));
    source.array = settings->predictions;
    source.flag = "predictions";
    source.may_be_unseen = false;
    return lw_answers_read(&study->task, source, &study->pool, &study->predictions, err);
}

static lw_status conduct(lw_reliability_study *study, const char *labels_file, lw_result **result,
                         lw_error *err) {
    const lw_dataset *train = &study->inputs.train;
    study->settings.data.task = train->labels.task;
    LW_TRY(lw_reliability_settle(&study->settings, train->rows, err));
    LW_TRY(check_memory(study, err));
    LW_TRY(lw_local_task_create(&train->labels, labels_file, &study->pool, &study->task, err));
    LW_TRY(read_answers(study, err));
    study->layers = LW_NEW(&study->pool, lw_layer_outcome, train->layers->count);
    if (!study->layers) return lw_fail_memory(err);
    for (int64_t i = 0; i < train->layers->count; i++) LW_TRY(run_layer(study, i, err));
    LW_TRY(lw_result_create("reliability", &study->job, result, err));
    return lw_reliability_summarise(study, *result, err);
}

lw_status lw_reliability(const lw_layers *train, const lw_array *labels, const lw_layers *test,
                         const lw_options *options, lw_result **result, lw_error *err) {
    *result = NULL;
    if (!labels) return lw_fail(err, LW_ERR_ARGUMENT, "error bars need the training rows' labels");
    lw_reliability_study study = {0};
    LW_TRY(lw_job_begin(&study.job, options, lw_reliability_table, &study.settings, err));
    lw_status status =
        lw_inputs_prepare(train, labels, test, &study.settings.data, &study.inputs, err);
    if (status == LW_OK) status = conduct(&study, labels->file, result, err);
    lw_inputs_free(&study.inputs);
    lw_pool_free(&study.pool);
    lw_job_end(&study.job);
    return lw_result_finish(result, status, err);
}
