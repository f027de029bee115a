/* What a model tells without inputs: its description, its filters and its samples. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/use.h"

void lw_model_describe(const lw_model *model, lw_result *result) {
    bool *failed = &result->failed;
    int64_t parameters = 0;
    for (const lw_tensor *t = model->tensors; t < model->tensors + model->tensor_count; t++)
        if (t->role == LW_LEARNED) parameters += t->values.rows * t->values.columns;
    lw_result_set(result, "kind", json_string(model->kind->name));
    lw_result_set(result, "features", json_integer(model->features));
    lw_result_set(result, "parameters", json_integer(parameters));
    json_t *layers = lw_result_set(result, "layers", json_array());
    for (int i = 0; i < model->layer_count; i++) {
        json_t *layer = lw_json_add(layers, json_object(), failed);
        lw_json_set(layer, "name", lw_json_string(model->layers[i].name), failed);
        lw_json_set(layer, "features", json_integer(model->layers[i].width), failed);
    }
    if (model->outputs == 0) return;
    lw_result_set(result, "task", json_string(lw_task_name(model->task)));
    lw_result_set(result, "classes", json_deep_copy(model->classes));
}

static void set_picture(lw_result *result, lw_picture picture) {
    lw_result_set(result, "picture",
                  json_pack("{sIsIsIsb}", "height", (json_int_t)picture.height, "width",
                            (json_int_t)picture.width, "channels", (json_int_t)picture.channels,
                            "planar", picture.planar));
}

static lw_status undo_stage(const lw_model *model, bool filters, lw_matrix rows, lw_error *err) {
    const lw_input_stage *stage = model->kind->stage;
    return stage && stage->undo ? stage->undo(model, filters, rows, err) : LW_OK;
}

/* Samples have the shape of the training inputs, or of a patch of them. */
static int sample_shape(const lw_model *model, int64_t shape[LW_MAX_AXES]) {
    const lw_list *given = &model->input.shape;
    lw_picture picture = model->picture;
    int64_t size = 1;
    for (int axis = 0; axis < given->count && given->count < LW_MAX_AXES; axis++)
        size = lw_product(size, shape[axis + 1] = (int64_t)given->values[axis]);
    if (size == model->features && given->count < LW_MAX_AXES) return given->count + 1;
    shape[1 + picture.planar] = picture.height;
    shape[2 + picture.planar] = picture.width;
    shape[picture.planar ? 1 : 3] = picture.channels;
    return picture.channels == 1 && !picture.planar ? 3 : 4;
}

static lw_status sample(lw_use *use, lw_error *err) {
    const lw_model *model = use->model;
    lw_type type = model->kind->precision;
    int64_t shape[LW_MAX_AXES] = {use->settings->count}, count = shape[0];
    if (!model->kind->sample)
        return lw_fail(err, LW_ERR_DATA,
                       "this %s model has no distribution over its inputs, so it cannot be sampled",
                       model->kind->name);
    LW_TRY(lw_memory_check(2.0 * count * (model->features + LW_PAD) * lw_type_size(type),
                           "sampling", "lower --count", err));
    lw_matrix drawn = lw_matrix_new(&use->request.pool, type, count, model->features), samples;
    if (!drawn.data) return lw_fail_memory(err);
    LW_TRY(model->kind->sample(model, &use->request, drawn, err));
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < model->features; j++)
            lw_matrix_set(drawn, i, j,
                          lw_matrix_get(drawn, i, j) / lw_matrix_get(model->factor, 0, j) +
                              lw_matrix_get(model->shift, 0, j));
    LW_TRY(undo_stage(model, false, drawn, err));
    LW_TRY(lw_use_array(use, "samples", type, sample_shape(model, shape), shape, &samples, err));
    lw_matrix_copy(samples, drawn);
    lw_result_set(use->request.result, "count", json_integer(count));
    set_picture(use->request.result, model->picture);
    return LW_OK;
}

static lw_status find_layer(const lw_model *model, const char *name, int *layer, lw_error *err) {
    char *end = NULL;
    long number = name ? strtol(name, &end, 10) : 1;
    for (*layer = 0; *layer < model->layer_count; ++*layer)
        if ((number == *layer + 1 && (!end || !*end)) ||
            (name && strcmp(name, model->layers[*layer].name) == 0))
            return LW_OK;
    return lw_fail(err, LW_ERR_ARGUMENT, "there is no layer '%.100s'; they run from %s to %s",
                   name ? name : "1", model->layers[0].name,
                   model->layers[model->layer_count - 1].name);
}

static lw_status add_filters(lw_use *use, lw_error *err) {
    const lw_model *model = use->model;
    lw_picture picture = model->picture;
    lw_matrix filters = {0}, copy;
    int layer;
    LW_TRY(find_layer(model, use->settings->layer, &layer, err));
    LW_TRY(model->kind->filters(model, &use->request, layer, &filters, &picture, err));
    if (!filters.data) return LW_OK;
    if (filters.columns == model->features) LW_TRY(undo_stage(model, true, filters, err));
    int64_t shape[] = {filters.rows, filters.columns};
    LW_TRY(lw_use_array(use, "filters", filters.type, 2, shape, &copy, err));
    lw_matrix_copy(copy, filters);
    set_picture(use->request.result, picture);
    return LW_OK;
}

static lw_status add_tensor(lw_use *use, const lw_tensor *tensor, json_t *list, lw_error *err) {
    bool *failed = &use->request.result->failed;
    lw_matrix values = tensor->values, copy;
    int64_t shape[] = {values.rows, values.columns};
    json_t *entry = lw_json_add(list, json_object(), failed);
    lw_json_set(entry, "name", lw_json_string(tensor->name), failed);
    json_t *lengths = lw_json_set(entry, "shape", json_array(), failed);
    for (int axis = tensor->vector; axis < 2; axis++)
        lw_json_add(lengths, json_integer(shape[axis]), failed);
    LW_TRY(lw_use_array(use, tensor->name, values.type, 2 - tensor->vector, shape + tensor->vector,
                        &copy, err));
    lw_matrix_copy(lw_matrix_over(copy.data, values.type, values.rows, values.columns), values);
    return LW_OK;
}

static lw_status inspect(lw_use *use, lw_error *err) {
    const lw_model *model = use->model;
    lw_result *result = use->request.result;
    lw_model_describe(model, result);
    lw_result_set(result, "training", lw_model_settings(model));
    json_t *tensors = lw_result_set(result, "tensors", json_array());
    for (const lw_tensor *t = model->tensors; t < model->tensors + model->tensor_count; t++)
        if (t->role != LW_STATE) LW_TRY(add_tensor(use, t, tensors, err));
    if (model->kind->filters && model->layer_count > 0 &&
        lw_layers_find(result->arrays, "filters") < 0)
        LW_TRY(add_filters(use, err));
    return model->kind->inspect ? model->kind->inspect(model, &use->request, err) : LW_OK;
}

lw_status lw_model_sample(const lw_model *model, const lw_options *options, lw_result **result,
                          lw_error *err) {
    lw_use use = {.model = model};
    return lw_use_run(&use, LW_SAMPLE, options, sample, result, err);
}

lw_status lw_model_inspect(const lw_model *model, const lw_options *options, lw_result **result,
                           lw_error *err) {
    lw_use use = {.model = model};
    return lw_use_run(&use, LW_INSPECT, options, inspect, result, err);
}
