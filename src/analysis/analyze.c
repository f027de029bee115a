/* lw_analyze: plans a study, runs it, and sums it up. */
#include <layerwise/analysis.h>

#include "analysis/checkpoint.h"
#include "analysis/measures/measures.h"
#include "base/error.h"

/* Among this many trials, the four small ones that judge more labels cost about 2%. */
enum { MANY_TRIALS = 10 };

static lw_status check_kernel(lw_study *study, lw_error *err) {
    lw_analysis_settings *settings = &study->settings;
    const lw_layers *layers = study->data.layers;
    if (!lw_kernel_has_width(settings->kernel)) settings->quantiles.count = 1;
    if (settings->kernel != LW_KERNEL_PRECOMPUTED) return LW_OK;
    if (settings->standardize || settings->boundary != LW_UNSET)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "--%s needs features, which a precomputed kernel does not have",
                       settings->standardize ? "standardize" : "boundary");
    for (int64_t i = 0; i < layers->count; i++)
        LW_TRY(lw_precomputed_check(layers->items[i].array, layers->items[i].name, err));
    return LW_OK;
}

static lw_status prepare(lw_study *study, const lw_layers *layers, const lw_array *labels,
                         lw_error *err) {
    lw_analysis_settings *settings = &study->settings;
    lw_dataset *data = &study->data;
    LW_TRY(lw_measures_parse(settings->measures, &study->measures, err));
    LW_TRY(lw_dataset_prepare(layers, labels, settings->groups, &settings->data, data, err));
    LW_TRY(check_kernel(study, err));
    if (settings->groups)
        LW_TRY(lw_groups_settle(data, settings->kernel == LW_KERNEL_PRECOMPUTED, &study->pool,
                                &study->origins, err));
    if (study->measures & LW_MEASURE_LOGISTIC && !data->labels.classes) {
        study->measures &= ~LW_MEASURE_LOGISTIC;
        LW_TRY(lw_layers_note(
            data->layers, json_string("the logistic error needs classes, so it is left out"), err));
    }
    LW_TRY(lw_study_plan(study, labels->file, err));
    if (data->layers->count * settings->repeats >= MANY_TRIALS)
        study->measures |= LW_MEASURE_MORE_LABELS;
    return LW_OK;
}

static lw_status measure_further(lw_study *study, lw_result *result, lw_error *err) {
    if (study->settings.refine) LW_TRY(lw_study_refine(study, result, err));
    if (study->measures & LW_MEASURE_MORE_LABELS) LW_TRY(lw_study_more_labels(study, result, err));
    LW_TRY(lw_study_rows(study, result, err));
    if (study->measures & LW_MEASURE_SCATTER) LW_TRY(lw_study_scatter(study, result, err));
    if (study->measures & LW_MEASURE_SIMILARITY) LW_TRY(lw_study_similarity(study, result, err));
    return LW_OK;
}

static lw_status measure(lw_study *study, lw_checkpoint *checkpoint, lw_result **result,
                         lw_error *err) {
    LW_TRY(lw_study_run(study, checkpoint, err));
    LW_TRY(lw_checkpoint_settle(checkpoint, err));
    LW_TRY(lw_result_create("analysis", &study->job, result, err));
    lw_study_summarise(study, *result);
    lw_study_findings(study, *result);

    /* The first process goes on alone. The others wait for it, so that their checkpoints last. */
    lw_team team = study->job.team;
    study->job.team = (lw_team){0};
    study->shares_rows = false;
    if (team.member == 0) LW_TRY(measure_further(study, *result, err));
    lw_team_any(&team, false);
    return LW_OK;
}

static lw_status conduct(lw_study *study, const lw_layers *layers, const lw_array *labels,
                         lw_result **result, lw_error *err) {
    LW_TRY(prepare(study, layers, labels, err));
    lw_checkpoint checkpoint;
    lw_status status = lw_checkpoint_open(&checkpoint, study, err);
    if (status == LW_OK) status = measure(study, &checkpoint, result, err);
    lw_checkpoint_close(&checkpoint, status == LW_OK);
    return status;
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
