#include "model/model.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/kind.h"
#include "model/settings.h"

enum { NAME_LIMIT = 128 };

static lw_status copy_options(const lw_options *from, lw_options *to, lw_error *err) {
    for (int64_t i = 0; from && i < from->count; i++) {
        const lw_option *item = &from->items[i];
        LW_TRY(item->array ? lw_options_set_array(to, item->name, item->array, err)
                           : lw_options_set(to, item->name, item->value, err));
    }
    if (from) lw_options_set_progress(to, from->progress, from->user);
    return LW_OK;
}

lw_status lw_model_create(const lw_model_kind *kind, const lw_options *options, lw_model **model,
                          lw_error *err) {
    size_t size = lw_stage_offset(kind) + (kind->stage ? kind->stage->size : 0);
    lw_model *made = *model = lw_allocate(1, size);
    if (!made) return lw_fail_memory(err);
    memset(made, 0, size);
    made->kind = kind;
    made->own = (char *)made + lw_own_offset();
    made->stage = (char *)made + lw_stage_offset(kind);
    made->facts = json_object();
    made->attachments = lw_layers_create();
    made->options = lw_options_create();
    if (!made->facts || !made->attachments || !made->options) return lw_fail_memory(err);
    lw_kind_table(kind, made->table);
    LW_TRY(copy_options(options, made->options, err));
    LW_TRY(lw_settings_parse(lw_shared_table, NULL, made, err));
    return lw_settings_parse(made->table, made->options, made, err);
}

void lw_model_free(lw_model *model) {
    if (!model) return;
    if (model->kind->release) model->kind->release(model);
    json_decref(model->classes);
    json_decref(model->facts);
    lw_layers_free(model->attachments);
    lw_options_free(model->options);
    lw_pool_free(&model->pool);
    free(model->tensors);
    free(model);
}

lw_status lw_model_status(const lw_model *model, lw_error *err) {
    /* This comes first, since a name that could not be made passes for a missing tensor. */
    if (model->pool.failed) return lw_fail_memory(err);
    if (model->failure.status == LW_OK) return LW_OK;
    if (err) *err = model->failure;
    return model->failure.status;
}

/* The stored array is compared first, so that a file cannot ask for more memory than it fills. */
static lw_status declare(lw_model *model, lw_tensor *tensor, const char *name, lw_error *err) {
    lw_matrix wanted = tensor->values;
    const lw_array *stored = NULL;
    if (model->stored && tensor->role != LW_STATE) {
        stored = lw_layers_array(model->stored, lw_layers_find(model->stored, name));
        int64_t rows = tensor->vector ? wanted.columns : wanted.rows;
        if (!stored || stored->rows != rows ||
            stored->columns != (tensor->vector ? 1 : wanted.columns))
            return lw_fail(err, LW_ERR_FORMAT, "the model is damaged: tensor '%s' %s", name,
                           stored ? "does not have the shape that its settings imply"
                                  : "is missing");
    }
    double bytes = (double)wanted.rows * wanted.columns * lw_matrix_element_size(wanted);
    if (bytes > 1e8) LW_TRY(lw_memory_check(bytes, "the model", "use fewer units", err));
    tensor->name = lw_pool_format(&model->pool, "%s", name);
    tensor->values = lw_matrix_new(&model->pool, wanted.type, wanted.rows, wanted.columns);
    if (model->pool.failed || !lw_reserve(&model->tensors, &model->tensor_capacity,
                                          model->tensor_count + 1, sizeof *tensor))
        return lw_fail_memory(err);
    model->tensors[model->tensor_count++] = *tensor;
    return stored ? lw_tensor_fill(tensor, stored, err) : LW_OK;
}

lw_status lw_tensor_fill(const lw_tensor *tensor, const lw_array *stored, lw_error *err) {
    lw_matrix to = tensor->values;
    if (tensor->vector) to = lw_matrix_over(to.data, to.type, to.columns, 1);
    if (!stored || stored->rows != to.rows || stored->columns != to.columns)
        return lw_fail(err, LW_ERR_FORMAT, "tensor '%s' is missing, or has another shape",
                       tensor->name);
    lw_cells cells;
    LW_TRY(lw_cells_open(&cells, stored, err));
    lw_cells_read(&cells, 0, 0, to);
    lw_cells_close(&cells);
    return LW_OK;
}

lw_status lw_tensor_view(const lw_tensor *tensor, lw_array **view, lw_error *err) {
    lw_matrix m = tensor->values;
    int64_t size = lw_matrix_element_size(m);
    int64_t shape[] = {m.rows, m.columns}, strides[] = {m.stride * size, size};
    int skipped = tensor->vector;
    return lw_array_wrap(m.data, m.type, 2 - skipped, shape + skipped, strides + skipped, view,
                         err);
}

LW_PRINTF(3, 0)
static lw_matrix declare_named(lw_model *model, lw_tensor tensor, const char *format,
                               va_list arguments) {
    char name[NAME_LIMIT];
    vsnprintf(name, sizeof name, format, arguments);
    if (model->failure.status != LW_OK || declare(model, &tensor, name, &model->failure) != LW_OK)
        tensor.values.data = NULL;
    return tensor.values;
}

lw_matrix lw_model_matrix(lw_model *model, lw_role role, lw_type type, int64_t rows,
                          int64_t columns, const char *name, ...) {
    va_list arguments;
    va_start(arguments, name);
    lw_tensor tensor = {NULL, role, lw_matrix_over(NULL, type, rows, columns), false};
    lw_matrix values = declare_named(model, tensor, name, arguments);
    va_end(arguments);
    return values;
}

lw_matrix lw_model_vector(lw_model *model, lw_role role, lw_type type, int64_t length,
                          const char *name, ...) {
    va_list arguments;
    va_start(arguments, name);
    lw_tensor tensor = {NULL, role, lw_matrix_over(NULL, type, 1, length), true};
    lw_matrix values = declare_named(model, tensor, name, arguments);
    va_end(arguments);
    return values;
}

void lw_model_layer(lw_model *model, int64_t width, const char *name, ...) {
    if (model->layer_count == LW_MODEL_LAYERS) {
        lw_error_set(&model->failure, LW_ERR_ARGUMENT, NULL, 0, "a model has at most %d layers",
                     LW_MODEL_LAYERS);
        return;
    }
    char text[NAME_LIMIT];
    va_list arguments;
    va_start(arguments, name);
    vsnprintf(text, sizeof text, name, arguments);
    va_end(arguments);
    model->layers[model->layer_count].name = lw_pool_format(&model->pool, "%s", text);
    model->layers[model->layer_count++].width = width;
}

lw_matrix lw_model_find(const lw_model *model, const char *name, ...) {
    char text[NAME_LIMIT];
    va_list arguments;
    va_start(arguments, name);
    vsnprintf(text, sizeof text, name, arguments);
    va_end(arguments);
    for (int64_t i = 0; i < model->tensor_count; i++)
        if (strcmp(model->tensors[i].name, text) == 0) return model->tensors[i].values;
    return (lw_matrix){0};
}

lw_status lw_model_attach(lw_model *model, const char *name, const lw_array *array, lw_error *err) {
    return lw_layers_add(model->attachments, name, array, err);
}

const lw_array *lw_model_attachment(const lw_model *model, const char *name) {
    return lw_layers_array(model->attachments, lw_layers_find(model->attachments, name));
}

double lw_model_log_jacobian(const lw_model *model) {
    const lw_input_stage *stage = model->kind->stage;
    double sum = stage && stage->log_jacobian ? stage->log_jacobian(model) : 0;
    for (int64_t j = 0; j < model->features; j++) sum += log(lw_matrix_get(model->factor, 0, j));
    return sum;
}

lw_status lw_model_build(lw_model *model, lw_error *err) {
    const lw_model_kind *kind = model->kind;
    model->shift = lw_model_vector(model, LW_FIXED, LW_FLOAT64, model->features, "input.shift");
    model->factor = lw_model_vector(model, LW_FIXED, LW_FLOAT64, model->features, "input.factor");
    if (model->outputs > 0 && model->task == LW_REGRESS) {
        model->target_mean =
            lw_model_vector(model, LW_FIXED, LW_FLOAT64, model->outputs, "target.mean");
        model->target_deviation =
            lw_model_vector(model, LW_FIXED, LW_FLOAT64, model->outputs, "target.deviation");
    }
    LW_TRY(lw_model_status(model, err));
    if (kind->stage && kind->stage->build) LW_TRY(kind->stage->build(model, err));
    LW_TRY(lw_model_status(model, err));
    LW_TRY(kind->build(model, err));
    return lw_model_status(model, err);
}

json_t *lw_model_settings(const lw_model *model) {
    bool failed = false;
    json_t *settings = json_object();
    lw_settings_record(model->table, model, settings, &failed);
    lw_json_set(settings, "seed", json_integer(model->seed), &failed);
    for (const char *const *key =
             (const char *[]){"checkpoint", "checkpoint_every", "resume", NULL};
         *key; key++)
        json_object_del(settings, *key);
    if (!failed) return settings;
    json_decref(settings);
    return NULL;
}
