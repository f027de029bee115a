/* lw_molecules_train: one fit to all the molecules. */
#include "chem/io/columns.h"
#include "chem/models/stored.h"

typedef struct {
    lw_chem_train_settings settings;
    lw_job job;
    lw_chem_data data;
    lw_molecule_model fitted;
    lw_model *stored;
} training;

static void summarise(const training *t) {
    lw_result *result = t->data.result;
    lw_result_set(result, "molecules", json_integer(t->data.items.count));
    json_t *names = lw_result_set(result, "properties", json_array());
    for (int64_t k = 0; k < t->fitted.targets; k++)
        lw_json_add(names, lw_json_string(t->data.target_names[k]), &result->failed);
    json_t *elements = lw_result_set(result, "elements", json_array());
    for (int e = 1; e < LW_ELEMENTS; e++)
        if (t->fitted.layout.most[e])
            lw_json_add(elements, json_string(lw_element_symbol(e)), &result->failed);
    lw_result_set(result, "atoms", json_integer(t->fitted.layout.atoms));
    lw_predictor_record(&t->fitted, result->json, &result->failed);
}

static lw_status run(training *t, lw_error *err) {
    lw_chem_data *data = &t->data;
    lw_molecule_model *model = &t->fitted;
    lw_molecule_classes groups = {0};
    LW_TRY(lw_chem_settle(&t->settings.model, err));
    LW_TRY(lw_result_create("molecules_training", &t->job, &data->result, err));
    LW_TRY(lw_chem_data_prepare(data, &t->settings.targets, true, err));
    if (t->settings.groups) LW_TRY(lw_chem_classes(data, t->settings.groups, &groups, err));
    *model = (lw_molecule_model){
        .settings = t->settings.model, .set = data->set, .targets = data->targets.columns};
    LW_TRY(lw_layout_for(&model->settings.describe, t->job.seed, data->set, data->items,
                         &model->layout, err));
    LW_TRY(lw_predictor_check_memory(model, data->items.count, err));
    LW_TRY(lw_predictor_check_baseline(model, data, err));
    LW_TRY(lw_predictor_prepare(model, &t->job, err));
    lw_chem_lesson lesson = {data->items, data->targets, groups.of};
    LW_TRY(lw_predictor_fit(model, &lesson, &t->job, err));
    summarise(t);
    return lw_chem_pack(model, data->target_names, &t->stored, err);
}

lw_status lw_molecules_train(const lw_molecules *molecules, const lw_options *options,
                             lw_molecule_model **model, lw_result **result, lw_error *err) {
    training t = {.data = {.set = molecules}};
    *model = NULL;
    if (result) *result = NULL;
    LW_TRY(lw_job_begin(&t.job, options, lw_chem_train_table, &t.settings, err));
    lw_status status = lw_result_finish(&t.data.result, run(&t, err), err);
    if (t.fitted.local) lw_pool_free(&t.fitted.local->pool);
    lw_predictor_forget(&t.fitted);
    lw_pool_free(&t.data.pool);
    /* The model is made from its stored form, so that it behaves as it will after loading. */
    if (status == LW_OK)
        status = lw_chem_unpack(t.stored, model, err);
    else
        lw_model_free(t.stored);
    lw_job_end(&t.job);
    if (result && status == LW_OK)
        *result = t.data.result;
    else
        lw_result_free(t.data.result);
    return status;
}
