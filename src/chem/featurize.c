/* Descriptors and a network's layers as arrays, with the targets beside them for `analyze`. */
#include "chem/job.h"
#include "chem/models/network.h"

static lw_status add_array(lw_chem_data *data, const char *name, lw_type type, int axes,
                           const int64_t *shape, void **elements, lw_error *err) {
    lw_array *array;
    double bytes = (double)lw_type_size(type);
    for (int axis = 0; axis < axes; axis++) bytes *= (double)shape[axis];
    LW_TRY(lw_memory_check(bytes, "the descriptor", "take fewer molecules at a time", err));
    LW_TRY(lw_array_create(type, axes, shape, &array, elements, err));
    return lw_layers_take(data->result->arrays, name, array, err);
}

/* Spreads the triangle at the start of `matrix` over all of it, from the end so as not to overwrite
 * what is still to be moved. */
static void unfold(double *matrix, int64_t size) {
    for (int64_t i = size - 1; i >= 0; i--)
        for (int64_t j = i; j >= 0; j--) matrix[i * size + j] = matrix[i * (i + 1) / 2 + j];
    lw_matrix_mirror(lw_matrix_over(matrix, LW_FLOAT64, size, size));
}

static lw_status add_descriptor(lw_chem_data *data, const lw_chem_layout *layout, int64_t copies,
                                lw_purpose purpose, bool square, lw_matrix *rows, lw_error *err) {
    int64_t count = data->items.count * copies, features = lw_layout_features(layout);
    int64_t shape[] = {count, square ? layout->atoms : features, square ? layout->atoms : 1};
    void *elements;
    LW_TRY(add_array(data, lw_descriptor_name(layout->descriptor), LW_FLOAT64, square ? 3 : 2,
                     shape, &elements, err));
    *rows = (lw_matrix){elements, LW_FLOAT64, count, features, shape[1] * shape[2]};
    LW_TRY(lw_describe(layout, data->set, data->items, copies, purpose, *rows, err));
    for (int64_t i = 0; square && i < count; i++) unfold(lw_matrix_row(*rows, i), layout->atoms);
    return LW_OK;
}

static lw_status add_binarised(lw_chem_data *data, const lw_chem_layout *layout, int64_t copies,
                               double step, lw_error *err) {
    int64_t count = data->items.count * copies;
    LW_TRY(lw_memory_check(8 * (double)count * (double)lw_layout_features(layout), "the descriptor",
                           "take fewer molecules at a time", err));
    lw_matrix rows;
    lw_thermometer code;
    void *coded;
    LW_TRY(lw_describe_new(layout, data->set, data->items, copies, LW_TO_LEARN, &data->pool, &rows,
                           err));
    LW_TRY(lw_thermometer_fit(rows, step, 0, &data->pool, &code, err));
    LW_TRY(
        add_array(data, "binarized", LW_FLOAT32, 2, (int64_t[]){count, code.length}, &coded, err));
    lw_thermometer_encode_rows(&code, rows, coded);
    return LW_OK;
}

/* Adds the targets, a row for each copy, and lists all the arrays. */
static lw_status finish(lw_chem_data *data, int64_t copies, lw_error *err) {
    lw_result *result = data->result;
    int64_t count = data->items.count * copies, *molecules = LW_NEW(&data->pool, int64_t, count);
    if (!molecules) return lw_fail_memory(err);
    for (int64_t row = 0; row < count; row++) molecules[row] = row / copies;
    for (int64_t k = 0; k < data->targets.columns; k++)
        lw_chem_add_numbers(data, data->target_names[k], "", data->targets, k,
                            (lw_items){molecules, count});
    lw_chem_list_names(data);
    json_t *shapes = lw_result_set(result, "shapes", json_object());
    for (int64_t i = 0; i < result->arrays->count; i++) {
        const lw_layer *layer = &result->arrays->items[i];
        json_t *shape = json_array();
        for (int axis = 0; axis < layer->array->axes; axis++)
            lw_json_add(shape, json_integer(layer->array->shape[axis]), &result->failed);
        json_t *key = lw_json_string(layer->name);
        lw_json_set(shapes, json_string_value(key), shape, &result->failed);
        json_decref(key);
    }
    return LW_OK;
}

static lw_status featurize(lw_featurize_settings *settings, lw_job *job, lw_chem_data *data,
                           lw_error *err) {
    lw_chem_layout layout;
    lw_matrix rows;
    LW_TRY(lw_descriptor_resolve_defaults(&settings->describe, 1, err));
    LW_TRY(lw_chem_open(data, "molecules_features", job, &settings->targets, false, err));
    LW_TRY(lw_layout_for(&settings->describe, job->seed, data->set, data->items, &layout, err));
    int64_t copies = settings->describe.copies;
    LW_TRY(settings->granularity > 0
               ? add_binarised(data, &layout, copies, settings->granularity, err)
               : add_descriptor(data, &layout, copies, LW_TO_LEARN,
                                lw_is_coulomb(layout.descriptor), &rows, err));
    return finish(data, copies, err);
}

lw_status lw_molecules_featurize(const lw_molecules *molecules, const lw_options *options,
                                 lw_result **result, lw_error *err) {
    lw_job job;
    lw_featurize_settings settings;
    lw_chem_data data = {.set = molecules};
    *result = NULL;
    LW_TRY(lw_job_begin(&job, options, lw_featurize_table, &settings, err));
    return lw_chem_end(&job, &data, featurize(&settings, &job, &data, err), result, err);
}

static lw_status add_network_layers(const lw_molecule_model *model, lw_chem_data *data,
                                    lw_matrix descriptors, lw_error *err) {
    lw_array *inputs;
    lw_result *encoded;
    LW_TRY(lw_chem_network_inputs(model, descriptors, &data->pool, &inputs, err));
    lw_status status = lw_model_encode(model->network, inputs, NULL, &encoded, err);
    lw_array_free(inputs);
    LW_TRY(status);
    for (int64_t i = 0; status == LW_OK && i < encoded->arrays->count; i++)
        status = lw_layers_add(data->result->arrays, encoded->arrays->items[i].name,
                               encoded->arrays->items[i].array, err);
    lw_result_free(encoded);
    return status;
}

static lw_status encode(const lw_molecule_model *model, const lw_target_settings *settings,
                        lw_job *job, lw_chem_data *data, lw_error *err) {
    lw_matrix rows;
    LW_TRY(lw_chem_open(data, "molecules_features", job, settings, false, err));
    LW_TRY(lw_layout_check(&model->layout, data->set, err));
    LW_TRY(add_descriptor(data, &model->layout, 1, LW_TO_PREDICT, false, &rows, err));
    if (model->network) LW_TRY(add_network_layers(model, data, rows, err));
    return finish(data, 1, err);
}

lw_status lw_molecules_encode(const lw_molecule_model *model, const lw_molecules *molecules,
                              const lw_options *options, lw_result **result, lw_error *err) {
    lw_job job;
    lw_target_settings settings;
    lw_chem_data data = {.set = molecules};
    *result = NULL;
    LW_TRY(lw_job_begin(&job, options, lw_target_table, &settings, err));
    return lw_chem_end(&job, &data, encode(model, &settings, &job, &data, err), result, err);
}
