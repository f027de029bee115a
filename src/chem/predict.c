/* lw_molecules_predict: a trained model on new molecules. */
#include <inttypes.h>
#include <strings.h>

#include "chem/models/predictor.h"
#include "chem/scores.h"

static void warn_of_size(const lw_molecule_model *model, lw_chem_data *data) {
    int64_t larger = 0, first = 0;
    for (int64_t i = 0; i < data->set->count; i++)
        if (lw_molecule_at(data->set, i).count > model->layout.atoms && !larger++) first = i;
    if (larger)
        lw_note(&data->warnings,
                "the model has seen up to %" PRId64 " atoms, and "
                "extrapolates to %" PRId64 " of the molecules; the "
                "first is '%s', with %d",
                model->layout.atoms, larger, lw_molecule_name(data->set, first),
                lw_molecule_at(data->set, first).count);
}

/* Where training was told the key, the usual ones would take every molecule for neutral. */
static lw_status follow_key(const char *flag, const char *key, const lw_molecules *set,
                            const char **setting, lw_error *err) {
    if (*setting || !key) return LW_OK;
    *setting = key;
    if (lw_molecule_property(set, 0, key)) return LW_OK;
    return lw_fail_molecule(
        set, 0, err,
        "has no '%.100s', from which the model learned the %s; give --%s a key or a number", key,
        flag, flag);
}

/* A model of the first format did not read charge and spin, and may have learned from any. */
static lw_status check_states(const lw_molecule_model *model, lw_state_settings settings,
                              lw_chem_data *data, lw_error *err) {
    for (int64_t i = 0; !model->states.count && i < data->set->count; i++)
        if (lw_states_open_shell(data->set, i) ||
            lw_molecule_property(data->set, i, "formal_charge")) {
            lw_note(&data->warnings,
                    "this model does not tell charges and spins apart, such as that of '%s'; "
                    "train it again",
                    lw_molecule_name(data->set, i));
            break;
        }
    if (!model->states.count) return LW_OK;
    LW_TRY(follow_key("charge", model->state_keys.charge, data->set, &settings.charge, err));
    LW_TRY(follow_key("multiplicity", model->state_keys.multiplicity, data->set,
                      &settings.multiplicity, err));
    int convention = model->states.convention;
    LW_TRY(lw_chem_read_states(data, &settings, (lw_names){model->target_names, model->targets},
                               &convention, err));
    return lw_states_check(model->states, data->set, err);
}

/* True values are paired with predictions by position, so their names must not say otherwise. */
static lw_status check_targets(const lw_molecule_model *model, const lw_chem_data *data,
                               lw_error *err) {
    if (data->targets.columns != model->targets)
        return lw_fail(err, LW_ERR_DATA,
                       "the model predicts %" PRId64 " properties, and --target names %" PRId64,
                       model->targets, data->targets.columns);
    for (int64_t k = 0; k < model->targets; k++) {
        const char *given = data->target_names[k];
        if (strcasecmp(given, model->target_names[k]) == 0) continue;
        for (int64_t other = 0; other < model->targets; other++)
            if (strcasecmp(given, model->target_names[other]) == 0)
                return lw_fail(err, LW_ERR_DATA,
                               "--target has '%.100s' where the model has '%.100s'; name the "
                               "properties in the model's order",
                               given, model->target_names[k]);
    }
    return LW_OK;
}

static void record(const lw_molecule_model *model, lw_chem_data *data, lw_matrix predicted,
                   lw_matrix bars) {
    lw_result *result = data->result;
    lw_chem_list_names(data);
    lw_result_set(result, "properties",
                  lw_result_strings(result, model->target_names, model->targets));
    lw_result_set(result, "predictions", lw_result_rows(result, predicted));
    if (bars.data) lw_result_set(result, "error_bars", lw_result_rows(result, bars));
    lw_chem_add_texts(data, "name", NULL, data->items);
    for (int64_t k = 0; k < model->targets; k++) {
        const char *name = model->target_names[k];
        lw_chem_add_numbers(data, name, "", predicted, k, data->items);
        if (bars.data) lw_chem_add_numbers(data, name, "_error_bar", bars, k, data->items);
    }
    if (data->targets.columns) lw_record_errors(data, predicted, bars, data->items);
}

static lw_status run(const lw_molecule_model *model, const lw_chem_predict_settings *settings,
                     lw_job *job, lw_chem_data *data, lw_error *err) {
    if (settings->error_bars && !lw_has_kernel(&model->settings))
        return lw_fail(
            err, LW_ERR_ARGUMENT,
            "--error-bars needs a kernel model, trained with --model gaussian or laplacian");
    LW_TRY(lw_chem_open(data, "molecules_prediction", job, &settings->targets, false, err));
    if (settings->targets.target) LW_TRY(check_targets(model, data, err));
    LW_TRY(lw_layout_check(&model->layout, data->set, err));
    LW_TRY(check_states(model, settings->states, data, err));
    warn_of_size(model, data);
    lw_matrix predicted = lw_matrix_new(&data->pool, LW_FLOAT64, data->items.count, model->targets);
    lw_matrix bars = {0};
    if (settings->error_bars)
        bars = lw_matrix_new(&data->pool, LW_FLOAT64, data->items.count, model->targets);
    if (data->pool.failed) return lw_fail_memory(err);
    lw_job_stage(job, "predicting", data->items.count);
    LW_TRY(lw_predictor_apply(model, data->set, data->items, job, predicted, bars, err));
    record(model, data, predicted, bars);
    return LW_OK;
}

lw_status lw_molecules_predict(const lw_molecule_model *model, const lw_molecules *molecules,
                               const lw_options *options, lw_result **result, lw_error *err) {
    lw_job job;
    lw_chem_predict_settings settings;
    lw_chem_data data = {.set = molecules};
    *result = NULL;
    LW_TRY(lw_job_begin(&job, options, lw_chem_predict_table, &settings, err));
    return lw_chem_end(&job, &data, run(model, &settings, &job, &data, err), result, err);
}
