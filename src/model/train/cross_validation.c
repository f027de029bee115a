#include "model/train/cross_validation.h"

#include <math.h>
#include <string.h>

#include "data/folds.h"
#include "model/train/order.h"
#include "model/train/train.h"

enum { FOLDS = 5, ENOUGH_ROWS = 1000 };

lw_status lw_cross_validation_plan(const lw_model *model, lw_training *training,
                                   lw_cross_validation *plan, lw_error *err) {
    LW_TRY(lw_training_find_groups(training, err));
    const lw_labels *labels = &training->loader->data.labels;
    lw_strata strata =
        labels->classes ? (lw_strata){labels->classes} : (lw_strata){.targets = labels->values};
    *plan = (lw_cross_validation){
        model, training,
        lw_folds_split(&training->groups, strata, FOLDS, model->seed, &training->pool)};
    if (training->pool.failed) return lw_fail_memory(err);
    while (plan->folds.count > 1 && plan->used < plan->folds.count &&
           plan->folds.starts[plan->used] < ENOUGH_ROWS)
        plan->used++;
    return LW_OK;
}

/* The inner runs write no checkpoint, and their rows to hold out are given. */
static bool is_inherited(const char *name) {
    static const char *const withheld[] = {"checkpoint", "checkpoint-every", "resume", "validation",
                                           "groups"};
    for (int i = 0; i < LW_COUNT(withheld); i++)
        if (strcmp(name, withheld[i]) == 0) return false;
    return true;
}

static lw_status fill_options(const lw_options *given, const char *const *pairs,
                              lw_options *options, lw_error *err) {
    for (const lw_option *item = given->items; item < given->items + given->count; item++)
        if (is_inherited(item->name))
            LW_TRY(item->array ? lw_options_set_array(options, item->name, item->array, err)
                               : lw_options_set(options, item->name, item->value, err));
    LW_TRY(lw_options_set(options, "log-every", "1000000000", err)); /* at the end only */
    return lw_options_set_all(options, pairs, err);
}

static lw_status add_fold(const lw_cross_validation *plan, int64_t fold, const lw_options *options,
                          double *sum, lw_error *err) {
    const lw_train_config *outer = plan->training->config;
    lw_train_config config = {
        outer->inputs, outer->labels, .one_target_scale = outer->one_target_scale,
        .held = {lw_group_members(&plan->folds, fold), lw_group_size(&plan->folds, fold)}};
    lw_model *model;
    lw_result *result;
    lw_status status = lw_train(plan->model->kind, &config, options, &model, &result, err);
    if (status == LW_ERR_NUMERIC) {
        *sum = INFINITY;
        return LW_OK;
    }
    LW_TRY(status);
    const json_t *entry = json_array_get(json_object_get(result->json, "history"), 0);
    *sum += lw_json_get(entry, "validation") * (double)config.held.count;
    lw_model_free(model);
    lw_result_free(result);
    return lw_job_advance(plan->training->job, 1) ? LW_OK : lw_fail_cancelled(err);
}

lw_status lw_cross_validate(const lw_cross_validation *plan, const char *const *pairs,
                            double *error, lw_error *err) {
    lw_options *options = lw_options_create();
    lw_status status =
        options ? fill_options(plan->model->options, pairs, options, err) : lw_fail_memory(err);
    *error = 0;
    for (int64_t fold = 0; status == LW_OK && fold < plan->used; fold++)
        status = add_fold(plan, fold, options, error, err);
    *error /= (double)plan->folds.starts[plan->used];
    lw_options_free(options);
    return status;
}
