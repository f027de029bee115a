/* Planning a study: which rows it may use, its sizes, and its subsamples. */
#include <inttypes.h>

#include "analysis/boundary.h"
#include "analysis/repeated.h"
#include "analysis/study.h"
#include "base/error.h"

enum { FEWEST_ROWS = 4, DEFAULT_REPEATS = 5, DEFAULT_RANK = 512 };

static lw_status exclude_repeated_rows(lw_study *study, bool *excluded, lw_error *err) {
    int64_t count;
    LW_TRY(lw_repeated_rows(study->data.layers, study->data.rows, excluded, &count, err));
    return lw_layers_note(study->data.layers,
                          lw_json_format("left out %" PRId64 " of %" PRId64
                                         " rows that repeat an earlier one in every layer",
                                         count, study->data.rows),
                          err);
}

static lw_status exclude_rows(lw_study *study, lw_error *err) {
    const lw_analysis_settings *settings = &study->settings;
    if (!settings->unique && settings->boundary == LW_UNSET) return LW_OK;
    bool *excluded = LW_NEW(&study->pool, bool, study->data.rows);
    if (!excluded) return lw_fail_memory(err);
    study->excluded = excluded;
    if (settings->unique) LW_TRY(exclude_repeated_rows(study, excluded, err));
    if (settings->boundary == LW_UNSET) return LW_OK;
    return lw_boundary_restrict(&study->data, settings->boundary, excluded, err);
}

static lw_status settle_sizes(lw_study *study, lw_error *err) {
    lw_analysis_settings *settings = &study->settings;
    lw_sampling *plan = &study->sampling;
    LW_TRY(lw_sampling_plan(plan, study->data.rows, study->excluded, &study->data.labels,
                            settings->samples, settings->balance, &study->pool, err));
    int64_t n = settings->samples = plan->size;
    if (n < FEWEST_ROWS)
        return lw_fail_in(err, LW_ERR_DATA, study->data.layers->items[0].array->file,
                          "the analysis needs at least %d rows, and there are %" PRId64 "%s",
                          FEWEST_ROWS, n,
                          settings->balance ? " once --balance has cut every class to the rarest"
                          : study->origins  ? " once the groups are averaged"
                                            : "");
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
    return lw_study_choose_solver(study, err);
}

lw_status lw_repeat_complete(lw_study *study, lw_repeat *repeat, lw_error *err) {
    lw_pool *pool = &study->pool;
    /* The probes of --refine need the matrix, on their smaller sample. */
    bool implicit = !lw_study_needs_label_matrix(study) &&
                    (!study->settings.refine || repeat->count > study->settings.refine_samples);
    LW_TRY(lw_targets_create(&study->data.labels, repeat->rows, repeat->count, implicit, pool,
                             &repeat->targets, err));
    repeat->y = study->settings.uncentered_labels ? lw_targets_uncentred(&repeat->targets, pool)
                                                  : repeat->targets.y;
    repeat->groups = lw_partition_rows(&study->data.groups, repeat->rows, repeat->count, pool);
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status plan_sampling(lw_study *study, int64_t wanted, lw_sampling *plan, lw_error *err) {
    const lw_dataset *data = &study->data;
    /* Among many groups a subsample would meet each about once, leaving nothing to shuffle within
     * them; it then draws whole groups, as it would draw whole classes. */
    bool by_group = lw_study_is_grouped(study) && !study->settings.balance &&
                    data->groups.columns > wanted / LW_ROWS_PER_CLASS;
    *plan = study->sampling;
    if (wanted == plan->size && !by_group) return LW_OK;
    return lw_sampling_plan(plan, data->rows, study->excluded,
                            by_group ? &data->groups : &data->labels, wanted,
                            study->settings.balance, &study->pool, err);
}

static lw_status draw(lw_study *study, const lw_sampling *plan, int64_t index, lw_repeat *repeat,
                      lw_error *err) {
    *repeat = (lw_repeat){LW_NEW(&study->pool, int64_t, plan->size), plan->size};
    if (!repeat->rows) return lw_fail_memory(err);
    LW_TRY(lw_sampling_draw(plan, study->job.seed, index, repeat->rows, err));
    return lw_repeat_complete(study, repeat, err);
}

lw_status lw_repeat_draw(lw_study *study, int64_t wanted, int64_t index, lw_repeat *repeat,
                         lw_error *err) {
    lw_sampling plan;
    LW_TRY(plan_sampling(study, wanted, &plan, err));
    return draw(study, &plan, index, repeat, err);
}

static lw_status draw_repeats(lw_study *study, const char *labels_file, lw_error *err) {
    int64_t n = study->settings.samples;
    bool some = n < study->sampling.available;
    lw_sampling plan;
    LW_TRY(plan_sampling(study, n, &plan, err));
    study->repeats = LW_NEW(&study->pool, lw_repeat, study->settings.repeats);
    if (!study->repeats) return lw_fail_memory(err);
    for (int64_t i = 0; i < study->settings.repeats; i++) {
        lw_repeat *repeat = &study->repeats[i];
        LW_TRY(draw(study, &plan, i, repeat, err));
        repeat->rank = study->settings.rank;
        if (repeat->y.columns == 0)
            return lw_fail_in(err, LW_ERR_DATA, labels_file,
                              "the labels are the same in all %" PRId64
                              " rows%s, so there is no task to measure%s",
                              n, some ? " of a subsample" : "",
                              some ? "; if they do vary, raise --samples or use --balance" : "");
        if (repeat->groups.count < 2)
            return lw_fail(err, LW_ERR_DATA,
                           "all %" PRId64 " rows are in one group, so none can be held out; leave "
                           "--groups out",
                           n);
    }
    return LW_OK;
}

lw_status lw_study_plan(lw_study *study, const char *labels_file, lw_error *err) {
    LW_TRY(exclude_rows(study, err));
    LW_TRY(settle_sizes(study, err));
    LW_TRY(draw_repeats(study, labels_file, err));
    int64_t count = lw_product(study->data.layers->count, study->settings.repeats);
    study->trials = LW_NEW(&study->pool, lw_trial, count);
    for (int64_t i = 0; !study->pool.failed && i < count; i++)
        study->trials[i] = lw_trial_new(study, study->settings.rank);
    if (study->pool.failed) return lw_fail_memory(err);
    study->trial_size = lw_trial_size(study);
    return LW_OK;
}
