/* Cross-validation: every choice that a model makes is made again inside each training set. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "chem/errors.h"
#include "chem/folds.h"
#include "chem/models/predictor.h"
#include "data/moments.h"

enum { SMALLEST_CURVE_POINT = 8 };

typedef struct {
    lw_cv_settings settings;
    lw_job job;
    lw_chem_data data;
    lw_molecule_classes groups, folds;
    lw_molecule_model untrained;
    lw_matrix predicted; /* a row for every molecule of the set */
    int64_t *room;       /* for the two lists of a split */

    /* The caller's progress, which is told the fold as well. */
    lw_progress progress;
    void *user;
    char fold_title[48];
} study;

static int tell_fold(void *user, const char *stage, double share) {
    const study *s = user;
    char title[128];
    snprintf(title, sizeof title, "%s%s", s->fold_title, stage);
    return s->progress(s->user, title, share);
}

static bool is_held_out(const study *s, int64_t fold) {
    const lw_list *only = &s->settings.only_folds;
    for (int i = 0; i < only->count; i++)
        if (only->values[i] == (double)fold) return true;
    return only->count == 0;
}

/* The lesson's molecules are those outside the fold, and the watched ones those inside. */
static lw_chem_lesson split(const study *s, int64_t fold) {
    lw_items all = s->data.items;
    int64_t *outside = s->room, *inside = s->room + all.count, kept = 0, held = 0;
    for (int64_t i = 0; i < all.count; i++) {
        if (s->folds.of[all.at[i]] == fold)
            inside[held++] = all.at[i];
        else
            outside[kept++] = all.at[i];
    }
    return (lw_chem_lesson){{outside, kept}, s->data.targets, s->groups.of, {inside, held}};
}

/* Fits a model, predicts the watched molecules, and records the outcome in `entry`. */
static lw_status trial(study *s, const lw_chem_settings *settings, const lw_chem_lesson *lesson,
                       lw_matrix predicted, json_t *entry, lw_error *err) {
    lw_molecule_model model = s->untrained;
    model.settings = *settings;
    model.pool = (lw_pool){0};
    lw_items held = lesson->watched;
    lw_matrix out = lw_matrix_new(&model.pool, LW_FLOAT64, held.count, model.targets);
    lw_status status =
        out.data ? lw_predictor_fit(&model, lesson, &s->job, err) : lw_fail_memory(err);
    if (status == LW_OK) {
        lw_job_stage(&s->job, "predicting", held.count);
        status = lw_predictor_apply(&model, model.set, held, &s->job, out, (lw_matrix){0}, err);
    }
    if (status == LW_OK) {
        bool *failed = &s->data.result->failed;
        for (int64_t i = 0; i < held.count; i++)
            lw_matrix_copy(lw_matrix_rows(predicted, held.at[i], 1), lw_matrix_rows(out, i, 1));
        lw_json_set(entry, "training", json_integer(lesson->items.count), failed);
        lw_record_error(&s->data, predicted, held, 0, entry);
        lw_predictor_record(&model, entry, failed);
    }
    lw_predictor_forget(&model);
    return status;
}

/* Nested random halves of one fold's training set, at that fold's width and lambda. */
static lw_status learning_curve(study *s, lw_chem_lesson lesson, const json_t *fold, json_t *curve,
                                lw_error *err) {
    bool *failed = &s->data.result->failed;
    lw_chem_settings settings = s->untrained.settings;
    settings.width = lw_json_get(fold, "width");
    settings.lambda = lw_json_get(fold, "lambda");
    lw_matrix predicted =
        lw_matrix_new(&s->data.pool, LW_FLOAT64, s->predicted.rows, s->predicted.columns);
    if (!predicted.data) return lw_fail_memory(err);
    int64_t all = lesson.items.count;
    lw_random random = lw_random_stream(s->job.seed, "learning curve", 0);
    lw_random_choose(&random, s->room, all, all);
    snprintf(s->fold_title, sizeof s->fold_title, "curve: ");
    lesson.history = NULL;
    for (int64_t halvings = s->settings.curve_points; halvings > 0; halvings--) {
        lesson.items.count = all >> halvings;
        if (lesson.items.count < SMALLEST_CURVE_POINT) continue;
        LW_TRY(trial(s, &settings, &lesson, predicted, lw_json_add(curve, json_object(), failed),
                     err));
    }
    json_t *whole = lw_json_add(curve, json_deep_copy(fold), failed);
    json_object_del(whole, "name");
    json_object_del(whole, "history");
    return LW_OK;
}

static void warn_of_unseen_elements(study *s, const lw_chem_lesson *lesson, int64_t fold) {
    lw_chem_layout seen = {0};
    lw_layout_widen(&seen, s->data.set, lesson->items);
    for (int element = 1; element < LW_ELEMENTS; element++)
        if (s->untrained.layout.most[element] && !seen.most[element])
            lw_chem_warn(&s->data,
                         lw_json_format("only fold %s has the element %s, so its model has never "
                                        "seen it",
                                        s->folds.names[fold], lw_element_symbol(element)));
}

static lw_status run_folds(study *s, json_t *folds, json_t *curve, lw_error *err) {
    bool *failed = &s->data.result->failed;
    for (int64_t fold = 0; fold < s->folds.count; fold++) {
        if (!is_held_out(s, fold)) continue;
        lw_chem_lesson lesson = split(s, fold);
        json_t *entry = lw_json_add(folds, json_object(), failed);
        lw_json_set(entry, "name", lw_json_string(s->folds.names[fold]), failed);
        if (s->untrained.settings.learner == LW_NETWORK)
            lesson.history = lw_json_set(entry, "history", json_array(), failed);
        if (*failed) return lw_fail_memory(err);
        snprintf(s->fold_title, sizeof s->fold_title, "fold %" PRId64 "/%" PRId64 ": ", fold + 1,
                 s->folds.count);
        warn_of_unseen_elements(s, &lesson, fold);
        LW_TRY(trial(s, &s->untrained.settings, &lesson, s->predicted, entry, err));
        if (json_array_size(folds) == 1) LW_TRY(learning_curve(s, lesson, entry, curve, err));
    }
    return LW_OK;
}

static json_t *spread_over(const json_t *folds, const char *key) {
    lw_moments moments = {0};
    for (size_t i = 0; i < json_array_size(folds); i++)
        lw_moments_add(&moments, lw_json_get(json_array_get(folds, i), key));
    return lw_json_real(lw_moments_deviation(&moments));
}

static lw_status summarise(study *s, const json_t *folds, lw_error *err) {
    lw_chem_data *data = &s->data;
    const char **fold_names = LW_NEW(&data->pool, const char *, data->set->count);
    if (!fold_names) return lw_fail_memory(err);
    lw_items held = {s->room, 0};
    for (int64_t i = 0; i < data->items.count; i++) {
        int64_t at = data->items.at[i];
        fold_names[at] = s->folds.names[s->folds.of[at]];
        if (is_held_out(s, s->folds.of[at])) s->room[held.count++] = at;
    }
    LW_TRY(lw_record_errors(data, s->predicted, held, err));
    lw_result_set(data->result, "mae_sd", spread_over(folds, "mae"));
    lw_result_set(data->result, "rmse_sd", spread_over(folds, "rmse"));
    lw_result_set(data->result, "fold_count", json_integer(s->folds.count));
    LW_TRY(lw_chem_add_names(data, held, err));
    LW_TRY(lw_chem_add_texts(data, "fold", fold_names, held, err));
    for (int64_t k = 0; k < data->targets.columns; k++) {
        const char *name = data->target_names[k];
        LW_TRY(lw_chem_add_numbers(data, name, "", data->targets, k, held, err));
        LW_TRY(lw_chem_add_numbers(data, name, "_predicted", s->predicted, k, held, err));
    }
    return LW_OK;
}

static lw_status prepare_folds(study *s, lw_error *err) {
    const lw_cv_settings *settings = &s->settings;
    LW_TRY(lw_chem_data_prepare(&s->data, &settings->train.targets, true, err));
    if (settings->train.groups)
        LW_TRY(lw_chem_classes(&s->data, settings->train.groups, &s->groups, err));
    LW_TRY(lw_make_folds(&s->data, settings->folds, s->groups, s->job.seed, &s->folds, err));
    for (int i = 0; i < settings->only_folds.count; i++)
        if (settings->only_folds.values[i] >= (double)s->folds.count)
            return lw_fail(err, LW_ERR_ARGUMENT, "--only-folds counts from 0 to %" PRId64,
                           s->folds.count - 1);
    s->room = LW_NEW(&s->data.pool, int64_t, 2 * s->data.items.count);
    s->predicted =
        lw_matrix_new(&s->data.pool, LW_FLOAT64, s->data.set->count, s->data.targets.columns);
    return s->data.pool.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status prepare_model(study *s, lw_error *err) {
    lw_molecule_model *model = &s->untrained;
    *model = (lw_molecule_model){.settings = s->settings.train.model,
                                 .set = s->data.set,
                                 .targets = s->data.targets.columns};
    LW_TRY(lw_layout_for(&model->settings.describe, s->job.seed, model->set, s->data.items,
                         &model->layout, err));
    int64_t largest = 0;
    for (int64_t fold = 0; fold < s->folds.count; fold++) {
        int64_t count = split(s, fold).items.count;
        if (is_held_out(s, fold)) largest = LW_MAX(largest, count);
    }
    LW_TRY(lw_predictor_check_memory(model, largest, err));
    LW_TRY(lw_predictor_check_baseline(model, &s->data, err));
    return lw_predictor_prepare(model, &s->job, err);
}

static lw_status run(study *s, lw_error *err) {
    LW_TRY(lw_chem_settle(&s->settings.train.model, err));
    LW_TRY(lw_result_create("molecules_cv", &s->job, &s->data.result, err));
    LW_TRY(prepare_folds(s, err));
    LW_TRY(prepare_model(s, err));
    json_t *folds = lw_result_set(s->data.result, "folds", json_array());
    LW_TRY(run_folds(s, folds, lw_result_set(s->data.result, "learning_curve", json_array()), err));
    return summarise(s, folds, err);
}

lw_status lw_molecules_cv(const lw_molecules *molecules, const lw_options *options,
                          lw_result **result, lw_error *err) {
    study s = {.data = {.set = molecules}};
    *result = NULL;
    LW_TRY(lw_job_begin(&s.job, options, lw_cv_table, &s.settings, err));
    s.progress = s.job.progress;
    s.user = s.job.user;
    if (s.progress) {
        s.job.progress = tell_fold;
        s.job.user = &s;
    }
    lw_status status = run(&s, err);
    if (s.untrained.local) lw_pool_free(&s.untrained.local->pool);
    lw_pool_free(&s.untrained.pool);
    lw_pool_free(&s.data.pool);
    lw_job_end(&s.job);
    *result = s.data.result;
    return lw_result_finish(result, status, err);
}
