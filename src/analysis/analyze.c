/* lw_analyze: plans a study, runs it, and sums it up. */
#include <inttypes.h>

#include <layerwise/analysis.h>

#include "analysis/repeated.h"
#include "analysis/study.h"
#include "core/error.h"

enum { FEWEST_ROWS = 4, DEFAULT_REPEATS = 5, DEFAULT_RANK = 512 };

static lw_status exclude_repeated_rows(lw_study *study, bool **excluded, lw_error *err) {
    int64_t count;
    *excluded = LW_NEW(&study->pool, bool, study->data.rows);
    if (!*excluded) return lw_fail_memory(err);
    LW_TRY(lw_repeated_rows(study->data.layers, study->data.rows, *excluded, &count, err));
    return lw_layers_note(study->data.layers,
                          lw_json_format("left out %" PRId64 " of %" PRId64
                                         " rows that repeat an earlier one in every layer",
                                         count, study->data.rows),
                          err);
}

static lw_status settle_sizes(lw_study *study, lw_error *err) {
    lw_analysis_settings *settings = &study->settings;
    lw_sampling *plan = &study->sampling;
    bool *excluded = NULL;
    if (settings->unique) LW_TRY(exclude_repeated_rows(study, &excluded, err));
    LW_TRY(lw_sampling_plan(plan, study->data.rows, excluded, &study->data.labels,
                            settings->samples, settings->balance, &study->pool, err));
    int64_t n = settings->samples = plan->size;
    if (n < FEWEST_ROWS)
        return lw_fail_in(
            err, LW_ERR_DATA, study->data.layers->items[0].array->file,
            "the analysis needs at least %d rows, and there are %" PRId64 "%s", FEWEST_ROWS, n,
            settings->balance ? " once --balance has cut every class to the rarest" : "");
    if (n == plan->available && settings->repeats > 1)
        LW_TRY(lw_layers_note(
            study->data.layers,
            json_string(
                "all rows are used, so one repeat is all there is; lower --samples for spreads"),
            err));
    settings->repeats = n == plan->available            ? 1
                        : settings->repeats == LW_UNSET ? DEFAULT_REPEATS
                                                        : settings->repeats;
    settings->rank =
        settings->rank == LW_UNSET ? LW_MIN(n / 2, DEFAULT_RANK) : LW_MIN(settings->rank, n);
    settings->data.task = study->data.labels.task;
    return lw_study_check_memory(study, err);
}

static lw_status draw_repeats(lw_study *study, const char *labels_file, lw_error *err) {
    int64_t n = study->settings.samples;
    study->repeats = LW_NEW(&study->pool, lw_repeat, study->settings.repeats);
    if (!study->repeats) return lw_fail_memory(err);
    for (int64_t i = 0; i < study->settings.repeats; i++) {
        lw_repeat *repeat = &study->repeats[i];
        repeat->rows = LW_NEW(&study->pool, int64_t, n);
        if (!repeat->rows) return lw_fail_memory(err);
        LW_TRY(lw_sampling_draw(&study->sampling, study->job.seed, i, repeat->rows, err));
        LW_TRY(lw_targets_create(&study->data.labels, repeat->rows, n, &study->pool,
                                 &repeat->targets, err));
        if (repeat->targets.y.columns == 0)
            return lw_fail_in(err, LW_ERR_DATA, labels_file,
                              "the labels are the same in all %" PRId64
                              " rows%s, so there is no task to measure%s",
                              n, n < study->sampling.available ? " of a subsample" : "",
                              n < study->sampling.available
                                  ? "; if they do vary, raise --samples or use --balance"
                                  : "");
    }
    return LW_OK;
}

static lw_status allocate_trials(lw_study *study, lw_error *err) {
    lw_pool *pool = &study->pool;
    int64_t count = lw_product(study->data.layers->count, study->settings.repeats),
            length = study->settings.rank + 1;
    study->trials = LW_NEW(pool, lw_trial, count);
    for (int64_t i = 0; !pool->failed && i < count; i++) {
        lw_trial *trial = &study->trials[i];
        trial->curve = LW_NEW(pool, double, length);
        trial->widths = LW_NEW(pool, lw_width_outcome, study->settings.quantiles.count);
        for (int j = 0; !pool->failed && j < study->settings.quantiles.count; j++)
            trial->widths[j].curve = LW_NEW(pool, double, length);
    }
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status conduct(lw_study *study, const lw_layers *layers, const lw_array *labels,
                         lw_result **result, lw_error *err) {
    LW_TRY(lw_dataset_prepare(layers, labels, NULL, &study->settings.data, &study->data, err));
    LW_TRY(settle_sizes(study, err));
    LW_TRY(draw_repeats(study, labels->file, err));
    LW_TRY(allocate_trials(study, err));
    LW_TRY(lw_study_run(study, err));
    LW_TRY(lw_result_create("analysis", &study->job, result, err));
    lw_study_summarise(study, *result);
    return LW_OK;
}

lw_status lw_analyze(const lw_layers *layers, const lw_array *labels, const lw_options *options,
                     lw_result **result, lw_error *err) {
    *result = NULL;
    if (!labels) return lw_fail(err, LW_ERR_ARGUMENT, "the analysis needs labels");
    lw_study study = {0};
    LW_TRY(lw_job_begin(&study.job, options, lw_analysis_table, &study.settings, err));
    lw_status status = conduct(&study, layers, labels, result, err);
    lw_dataset_free(&study.data);
    lw_pool_free(&study.pool);
    lw_job_end(&study.job);
    return lw_result_finish(result, status, err);
}
