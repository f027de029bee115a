/* lw_analyze: rows, then trials, then the verdict, then the result. Only this file sees them all.
 */
#include <layerwise/analysis.h>

#include "analysis/budget.h"
#include "analysis/measures/table.h"
#include "analysis/schedule.h"
#include "analysis/settings.h"
#include "analysis/summary.h"
#include "base/error.h"

enum { DEFAULT_RANK = 512, TIE_BREAKS = 3 };

typedef struct {
    lw_analysis_settings settings;
    lw_job job;
    lw_dataset data;
    lw_row_plan plan;
    lw_analysis_method method;
    lw_outcomes outcomes;
    lw_trial_list schedule;
    lw_verdict verdict;
    lw_pool pool;
} analysis;

static lw_status check_kernel(const analysis *a, lw_error *err) {
    const lw_analysis_settings *settings = &a->settings;
    const lw_layers *layers = a->data.layers;
    if (settings->unscaled && settings->standardize)
        return lw_fail(err, LW_ERR_ARGUMENT, "give --unscaled or --standardize, not both");
    if (settings->kernel != LW_KERNEL_PRECOMPUTED) return LW_OK;
    if (settings->standardize || settings->rows.boundary != LW_UNSET)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "--%s needs features, which a precomputed kernel does not have",
                       settings->standardize ? "standardize" : "boundary");
    for (int64_t i = 0; i < layers->count; i++)
        LW_TRY(lw_precomputed_check(layers->items[i].array, layers->items[i].name, err));
    return LW_OK;
}

static lw_status choose_method(analysis *a, const lw_layers *layers, const lw_array *labels,
                               lw_error *err) {
    lw_analysis_settings *s = &a->settings;
    lw_analysis_method *method = &a->method;
    if (!lw_kernel_has_width(s->kernel)) s->quantiles.count = 1;
    *method = (lw_analysis_method){.kernel = s->kernel,
                                   .scaling = s->unscaled      ? LW_UNSCALED
                                              : s->standardize ? LW_STANDARDIZED
                                                               : LW_CAPPED,
                                   .center_kernel = s->center_kernel,
                                   .always_double = s->precision == LW_PRECISION_DOUBLE,
                                   .spectrum = !s->score_only,
                                   .quantiles = s->quantiles,
                                   .neighbors = s->neighbors,
                                   .coordinates = LW_MAX(s->coordinates, 0),
                                   .job = &a->job};
    LW_TRY(lw_measures_parse(s->measures, &method->measures, err));
    if (method->coordinates) method->measures |= 1U << LW_MEASURE_coordinates;
    LW_TRY(lw_dataset_prepare(layers, labels, s->groups, &s->data, &a->data, err));
    LW_TRY(check_kernel(a, err));
    LW_TRY(lw_metric_choose(&a->data.labels, s->metric, s->rows.balance, &method->metric, err));
    return lw_measures_restrict(method, &a->data, err);
}

static lw_status choose_rows(analysis *a, const char *labels_file, lw_error *err) {
    lw_analysis_settings *s = &a->settings;
    lw_analysis_method *method = &a->method;
    lw_row_plan *plan = &a->plan;
    *plan = (lw_row_plan){&a->data,
                          s->rows,
                          {.balance = s->rows.balance || method->metric == LW_BALANCED_ACCURACY},
                          .kernels = s->kernel == LW_KERNEL_PRECOMPUTED,
                          .spectrum = method->spectrum,
                          .seed = a->job.seed,
                          .spare = s->rows.repeats == LW_UNSET ? TIE_BREAKS : 0};
    LW_TRY(lw_plan_draw(plan, err));
    int64_t n = INT64_MAX;
    for (int64_t i = 0; i < plan->count; i++) n = LW_MIN(n, plan->repeats[i].spectral.rows.count);
    n = LW_MAX(n, 2);
    method->rank = s->rank == LW_UNSET ? LW_MIN(n / 2, DEFAULT_RANK) : LW_MIN(s->rank, n);
    method->components = lw_search_limit(n, method->rank);
    LW_TRY(lw_budget_choose(&s->solver, plan, method, &a->schedule.fitting, err));

    /* The result records what the defaults came to. */
    s->rows.samples = plan->source.sampling.size;
    s->rows.repeats = plan->count;
    s->rank = method->rank;
    s->metric = (int)method->metric;
    s->data.task = a->data.labels.task;
    return lw_plan_label(plan, labels_file, err);
}

static lw_status make_room(analysis *a, lw_error *err) {
    const lw_analysis_method *method = &a->method;
    int64_t layers = a->data.layers->count, repeats = a->plan.count + a->plan.spare;
    a->outcomes =
        (lw_outcomes){layers,
                      repeats,
                      a->plan.buckets,
                      .targets = a->data.labels.task == LW_REGRESS ? a->data.labels.columns : 0,
                      .widths = method->quantiles.count,
                      .points = method->spectrum ? method->rank + 1 : 0,
                      .measures = lw_measures_size(method)};
    lw_outcomes_allocate(&a->outcomes, &a->pool);
    a->schedule.trials = LW_NEW(&a->pool, lw_trial, lw_product(layers, repeats));
    a->schedule.size = a->outcomes.size;
    a->verdict = (lw_verdict){&a->outcomes, method, a->plan.repeats, a->plan.count,
                              LW_NEW(&a->pool, lw_layer_verdict, layers)};
    return a->pool.failed ? lw_fail_memory(err) : LW_OK;
}

/* Lists the trials that the layer lacks of the subsamples drawn so far. */
static void list_trials(analysis *a, int64_t layer) {
    for (int64_t *count = &a->outcomes.counts[layer]; *count < a->plan.count; ++*count)
        a->schedule.trials[a->schedule.count++] =
            (lw_trial){&a->method, &a->plan.repeats[*count], layer, *count >= a->verdict.repeats,
                       lw_outcome_of(&a->outcomes, layer, *count)};
}

/* Lists what the best layer and its ties lack, and returns whether more rows could part them. */
static bool list_contenders(analysis *a) {
    const lw_verdict *verdict = &a->verdict;
    bool open = false;
    for (int64_t i = 0; i < a->outcomes.layers; i++) {
        if (i == verdict->best || verdict->layers[i].tied) list_trials(a, i);
        open |= verdict->layers[i].tied &&
                lw_outcomes_difference(&a->outcomes, verdict->best, i, 2).error > 0;
    }
    return open;
}

/* Every layer gets the first subsamples; further ones go to those that still tie. A layer whose
 * early score comes to lead catches up first, so the best is never known by fewer rows. */
static lw_status run_trials(analysis *a, lw_error *err) {
    a->schedule.stage = "analysing";
    for (int64_t i = 0; i < a->outcomes.layers; i++) list_trials(a, i);
    while (a->schedule.count > 0) {
        LW_TRY(lw_schedule_run(&a->schedule, err));
        lw_verdict_reach(&a->verdict);
        a->schedule.stage = "breaking ties";
        a->schedule.count = 0;
        if (!list_contenders(a) || a->schedule.count > 0 || a->plan.spare == 0) continue;
        LW_TRY(lw_plan_extend(&a->plan, err));
        list_contenders(a);
    }
    return LW_OK;
}

static lw_status conclude(analysis *a, bool is_first, lw_result **result, lw_error *err) {
    const lw_row_plan *plan = &a->plan;
    bool refines = is_first && a->settings.refine;
    lw_refinement refinement;
    json_t **entries = LW_NEW(&a->pool, json_t *, a->outcomes.layers);
    if (!entries) return lw_fail_memory(err);
    if (refines)
        LW_TRY(lw_refine(&a->plan, a->settings.refine_samples, &a->verdict, &refinement, err));
    LW_TRY(lw_result_create("analysis", &a->job, result, err));
    lw_summarise(plan, &a->verdict, refines ? &refinement : NULL, *result, entries);
    if (!is_first) return LW_OK;
    bool independent = plan->averaged.data || plan->dependence.kind == LW_HOLD_OUT_ROWS;
    return lw_measures_of_run((lw_run_input){&a->method, &plan->repeats->spectral,
                                             independent && !plan->source.sampling.excluded,
                                             .outcomes = &a->outcomes, .verdict = &a->verdict,
                                             .result = *result, .entries = entries},
                              err);
}

static lw_status measure(analysis *a, lw_result **result, lw_error *err) {
    LW_TRY(run_trials(a, err));
    lw_checkpoint_finish(a->schedule.checkpoint, &a->data.layers->notes);

    /* The first process goes on alone. The others wait for it, so that their checkpoints last. */
    lw_team team = a->job.team;
    a->job.team = (lw_team){0};
    a->method.team = NULL;
    LW_TRY(conclude(a, team.member == 0, result, err));
    lw_team_any(&team, false);
    return LW_OK;
}

static lw_status conduct(analysis *a, const lw_layers *layers, const lw_array *labels,
                         lw_result **result, lw_error *err) {
    LW_TRY(choose_method(a, layers, labels, err));
    LW_TRY(choose_rows(a, labels->file, err));
    LW_TRY(make_room(a, err));
    lw_checkpoint checkpoint;
    a->schedule.checkpoint = &checkpoint;
    lw_status status = lw_checkpoint_open(&checkpoint, a->settings.checkpoint, a->settings.resume,
                                          &a->method, err);
    if (status == LW_OK) status = measure(a, result, err);
    lw_checkpoint_close(&checkpoint, status == LW_OK);
    a->schedule.checkpoint = NULL;
    return status;
}

lw_status lw_analyze(const lw_layers *layers, const lw_array *labels, const lw_options *options,
                     lw_result **result, lw_error *err) {
    *result = NULL;
    if (!labels) return lw_fail(err, LW_ERR_ARGUMENT, "the analysis needs labels");
    analysis a = {0};
    LW_TRY(lw_job_begin(&a.job, options, lw_analysis_table, &a.settings, err));
    lw_status status = conduct(&a, layers, labels, result, err);
    if (status == LW_OK && *result) lw_result_layer_axis(*result, layers);
    lw_plan_free(&a.plan);
    lw_dataset_free(&a.data);
    lw_pool_free(&a.pool);
    lw_job_end(&a.job);
    return lw_result_finish(result, status, err);
}
