#include "chem/job.h"

#include <stdlib.h>
#include <string.h>

#include "chem/states.h"
#include "data/text/number.h"

lw_status lw_chem_open(lw_chem_data *data, const char *kind, const lw_job *job,
                       const lw_target_settings *targets, bool needs_target, lw_error *err) {
    LW_TRY(lw_result_create(kind, job, &data->result, err));
    return lw_chem_data_prepare(data, targets, needs_target, err);
}

/* A number for all molecules, or a key. */
static lw_status read_setting(lw_chem_data *data, const char *given, const char ***values,
                              lw_error *err) {
    if (!given) return LW_OK;
    double number;
    lw_classes classes = {0};
    if (!lw_parse_number(given, &number)) LW_TRY(lw_chem_classes(data, given, &classes, err));
    *values = LW_NEW(&data->pool, const char *, data->set->count);
    if (!*values) return lw_fail_memory(err);
    for (int64_t i = 0; i < data->set->count; i++)
        (*values)[i] = classes.count ? classes.names[classes.of[i]] : given;
    return LW_OK;
}

lw_status lw_chem_read_states(lw_chem_data *data, const lw_state_settings *settings,
                              lw_names learned, int *convention, lw_error *err) {
    const char **charges = NULL, **multiplicities = NULL;
    LW_TRY(read_setting(data, settings->charge, &charges, err));
    LW_TRY(read_setting(data, settings->multiplicity, &multiplicities, err));
    lw_molecules *view =
        lw_molecules_view(data->set, data->items.at, data->items.count, &data->pool);
    if (!view) return lw_fail_memory(err);
    data->set = view;
    return lw_states_read(view, charges, multiplicities, learned, convention, err);
}

static void list_warnings(lw_notes warnings, lw_result *result) {
    json_t *listed = json_object_get(result->json, "warnings");
    result->failed |= warnings.text.failed;
    for (const char *warning = NULL; (warning = lw_notes_next(warnings, warning));) {
        const char *first = lw_notes_next(warnings, NULL);
        while (strcmp(first, warning) != 0) first = lw_notes_next(warnings, first);
        if (first == warning) lw_json_add(listed, lw_json_string(warning), &result->failed);
    }
}

lw_status lw_chem_end(lw_job *job, lw_chem_data *data, lw_status status, lw_result **result,
                      lw_error *err) {
    if (status == LW_OK && data->pool.failed) status = lw_fail_memory(err);
    if (status == LW_OK) list_warnings(data->warnings, data->result);
    free(data->warnings.text.data);
    lw_pool_free(&data->pool);
    lw_job_end(job);
    *result = data->result;
    return lw_result_finish(result, status, err);
}

void lw_chem_list_names(const lw_chem_data *data) {
    lw_result_set(data->result, "molecules", json_integer(data->set->count));
    json_t *names = lw_result_set(data->result, "names", json_array());
    for (int64_t i = 0; i < data->set->count; i++)
        lw_json_add(names, lw_json_string(lw_molecule_name(data->set, i)), &data->result->failed);
}

void lw_chem_add_texts(lw_chem_data *data, const char *name, const char *const *texts,
                       lw_items items) {
    const char **listed = LW_NEW(&data->pool, const char *, items.count);
    for (int64_t i = 0; listed && i < items.count; i++)
        listed[i] = texts ? texts[items.at[i]] : lw_molecule_name(data->set, items.at[i]);
    if (listed) lw_result_add_texts(data->result, name, listed, items.count);
}

void lw_chem_add_numbers(lw_chem_data *data, const char *name, const char *suffix, lw_matrix values,
                         int64_t column, lw_items items) {
    name = lw_pool_format(&data->pool, "%s%s", name, suffix);
    while (name && lw_layers_find(data->result->arrays, name) >= 0)
        name = lw_pool_format(&data->pool, "%s_", name);
    lw_array *array = lw_result_add_array(data->result, name, LW_FLOAT64, items.count, 1);
    for (int64_t i = 0; array && i < items.count; i++)
        ((double *)array->data)[i] = lw_matrix_get(values, items.at[i], column);
}
