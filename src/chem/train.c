/* lw_molecules_train: one fit to all the molecules. */
#include "chem/job.h"
#include "chem/models/stored.h"
#include "chem/related.h"

static void summarise(const lw_molecule_model *model, lw_result *result) {
    lw_result_set(result, "molecules", json_integer(model->items.count));
    lw_result_set(result, "properties",
                  lw_result_strings(result, model->target_names, model->targets));
    json_t *elements = lw_result_set(result, "elements", json_array());
    for (int e = 1; e < LW_ELEMENTS; e++)
        if (model->layout.most[e])
            lw_json_add(elements, json_string(lw_element_symbol(e)), &result->failed);
    lw_result_set(result, "atoms", json_integer(model->layout.atoms));
    lw_record_hyperparameters(&model->fits[0], result->json, &result->failed);
    lw_record_fits(model, result->json, &result->failed);
    lw_record_states(model->states, result->json, &result->failed);
}

static lw_status train(lw_chem_train_settings *settings, lw_job *job, lw_chem_data *data,
                       lw_molecule_model *model, lw_model **stored, lw_error *err) {
    lw_related_molecules related;
    LW_TRY(lw_chem_resolve_defaults(&settings->model, err));
    LW_TRY(lw_chem_open(data, "molecules_training", job, &settings->targets, true, err));
    LW_TRY(lw_relate_molecules(data, settings, &related, err));
    lw_record_related(&related, data->result);
    LW_TRY(lw_predictor_create(settings, data, data->set->count, job, model, err));
    lw_chem_training training = {data->items, data->targets,
                                 lw_related_within(&related, data->items)};
    LW_TRY(lw_predictor_fit(model, &training, job, err));
    summarise(model, data->result);
    if (data->result->failed || data->pool.failed) return lw_fail_memory(err);
    return lw_chem_pack(model, stored, err);
}

lw_status lw_molecules_train(const lw_molecules *molecules, const lw_options *options,
                             lw_molecule_model **model, lw_result **result, lw_error *err) {
    lw_job job;
    lw_chem_train_settings settings;
    lw_chem_data data = {.set = molecules};
    lw_molecule_model fitted = {0};
    lw_model *stored = NULL;
    lw_result *unwanted = NULL;
    if (!result) result = &unwanted;
    *model = NULL;
    *result = NULL;
    LW_TRY(lw_job_begin(&job, options, lw_chem_train_table, &settings, err));
    lw_status status = train(&settings, &job, &data, &fitted, &stored, err);
    lw_predictor_free(&fitted);
    /* The model is made from its stored form, so that it behaves as it will after loading. */
    if (status == LW_OK)
        status = lw_chem_unpack(stored, model, err);
    else
        lw_model_free(stored);
    status = lw_chem_end(&job, &data, status, result, err);
    lw_result_free(unwanted);
    return status;
}
