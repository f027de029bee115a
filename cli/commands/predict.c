#include <math.h>
#include <string.h>

#include "base/text.h"
#include "cli/models.h"
#include "io/write/write.h"

static const lw_setting flags[] = {
    CLI_INPUTS_FLAG,
    {"out", LW_SET_STRING, .argument = "FILE",
     .help = "a .csv, .npy or .npz file (default: print them)"},
    {"probabilities", LW_SET_SWITCH, .help = "give each class's probability, not the likeliest"},
    {0},
};

static bool all_whole_numbers(const json_t *names) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        char *end;
        double value = lw_parse_real(name, &end);
        if (end == name || *end || value != floor(value) || fabs(value) > 1e15) return false;
        if (name[0] == '0' && name[1]) return false; /* "007" is a name */
    }
    return true;
}

/* Turns positions into the classes themselves: numbers if the labels were, and otherwise text. */
static lw_status name_classes(const json_t *names, const lw_array *positions, lw_array **named,
                              lw_error *err) {
    bool numbers = all_whole_numbers(names);
    void *data;
    LW_TRY(lw_array_create(numbers ? LW_INT64 : LW_TEXT, 1, &positions->rows, named, &data, err));
    for (int64_t i = 0; i < positions->rows; i++) {
        const char *name =
            json_string_value(json_array_get(names, ((const int64_t *)positions->data)[i]));
        if (numbers)
            ((int64_t *)data)[i] = (int64_t)lw_parse_real(name, NULL);
        else
            ((const char **)data)[i] = name;
    }
    return LW_OK;
}

static lw_status choose_array(const cli_call *call, const lw_model *model, const lw_result *result,
                              lw_array **chosen, lw_error *err) {
    bool odds = cli_flag(call, "probabilities");
    if (odds && model->task == LW_REGRESS)
        return lw_fail(err, LW_ERR_ARGUMENT, "--probabilities needs a model of classes");
    /* A ridge that could not be calibrated has only its scores, which follow the predictions. */
    int64_t at = odds ? LW_MAX(lw_layers_find(result->arrays, "probabilities"), 1) : 0;
    lw_array *array = result->arrays->items[at].array;
    if (model->task == LW_CLASSIFY && !odds)
        return name_classes(model->classes, array, chosen, err);
    *chosen = lw_array_hold(array);
    if (array->axes == 1) return LW_OK;
    const char **names = LW_NEW(&array->pool, const char *, model->outputs);
    if (!names) return lw_fail_memory(err);
    for (int64_t j = 0; j < model->outputs; j++)
        names[j] = json_string_value(json_array_get(model->classes, j));
    array->column_names = names;
    return LW_OK;
}

static json_t *json_of_cell(const lw_cells *cells, int64_t row, int64_t column) {
    if (cells->array->type == LW_TEXT) return lw_json_string(lw_cells_text(cells, row, column));
    double value = lw_cells_number(cells, row, column);
    return cells->array->type > LW_BFLOAT16 ? json_integer((json_int_t)value) : lw_json_real(value);
}

static lw_status list_rows(const char *key, const lw_array *array, bool flat, lw_result *result,
                           lw_error *err) {
    lw_cells cells;
    LW_TRY(lw_cells_open(&cells, array, err));
    json_t *list = lw_result_set(result, key, json_array());
    for (int64_t i = 0; i < array->rows; i++) {
        json_t *row = flat ? list : lw_json_add(list, json_array(), &result->failed);
        for (int64_t j = 0; j < array->columns; j++)
            lw_json_add(row, json_of_cell(&cells, i, j), &result->failed);
    }
    lw_cells_close(&cells);
    return LW_OK;
}

/* The numbers of the rows, where some were dropped and they have no ids; or else NULL. */
static lw_status number_rows(const lw_result *result, lw_array **numbers, lw_error *err) {
    const json_t *kept = json_object_get(result->json, "kept_rows");
    int64_t count = (int64_t)json_array_size(kept);
    void *data;
    if (!kept) return LW_OK;
    LW_TRY(lw_array_create(LW_INT64, 1, &count, numbers, &data, err));
    for (int64_t i = 0; i < count; i++)
        ((int64_t *)data)[i] = json_integer_value(json_array_get(kept, i));
    return LW_OK;
}

/* The array of --error-bars, with headings that differ from the predictions'; or NULL. */
static lw_status find_error_bars(const lw_model *model, const lw_result *result,
                                 const lw_array **found, lw_error *err) {
    int64_t at = lw_layers_find(result->arrays, "error_bars");
    lw_array *bars = at < 0 ? NULL : result->arrays->items[at].array;
    *found = bars;
    if (!bars || bars->axes == 1) return LW_OK;
    const char **names = LW_NEW(&bars->pool, const char *, model->outputs);
    for (int64_t j = 0; names && j < model->outputs; j++)
        names[j] = lw_pool_format(&bars->pool, "error_bar_%s",
                                  json_string_value(json_array_get(model->classes, j)));
    bars->column_names = names;
    return bars->pool.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status write_predictions(const char *path, const lw_array *array, const lw_array *bars,
                                   const lw_result *result, lw_error *err) {
    LW_LOCAL_ARRAY(names);
    const lw_array *ids =
        result->ids && lw_write_takes_ids(path, result->ids->type) ? result->ids : NULL;
    names = lw_array_hold(ids);
    if (!names) LW_TRY(number_rows(result, &names, err));
    if (!names && !bars) return lw_write_array(path, "prediction", array, err);
    const char *key = !ids ? "row" : strcmp(ids->key, "prediction") == 0 ? "id" : ids->key;
    lw_layers *all = lw_layers_create();
    lw_status status = all ? LW_OK : lw_fail_memory(err);
    if (status == LW_OK && names) status = lw_layers_add(all, key, names, err);
    if (status == LW_OK) status = lw_layers_add(all, "prediction", array, err);
    if (status == LW_OK && bars) status = lw_layers_add(all, "error_bar", bars, err);
    if (status == LW_OK) status = lw_write_layers(path, all, err);
    lw_layers_free(all);
    return status;
}

static lw_status predict(cli_call *call, lw_result **result, lw_error *err) {
    const char *out = cli_flag(call, "out");
    if (out) LW_TRY(lw_write_check(out, lw_options_find(call->options, "error-bars") ? 2 : 1, err));
    LW_TRY(cli_open_model(call, LW_PREDICT, err));
    LW_TRY(lw_model_predict(call->model, call->inputs, call->options, result, err));
    if (out) lw_result_set(*result, "written", lw_json_string(out));
    const lw_array *bars;
    LW_TRY(find_error_bars(call->model, *result, &bars, err));
    lw_array *chosen = NULL;
    lw_status status = choose_array(call, call->model, *result, &chosen, err);
    if (!out) lw_result_list_ids(*result);
    if (status == LW_OK)
        status = out ? write_predictions(out, chosen, bars, *result, err)
                     : list_rows("predictions", chosen, chosen->axes == 1, *result, err);
    if (status == LW_OK && !out && bars)
        status = list_rows("error_bars", bars, bars->axes == 1, *result, err);
    lw_array_free(chosen);
    return status;
}

const cli_command cli_predict = {
    .name = "predict",
    .summary = "Predict classes or numeric targets with a model",
    .operands = "MODEL --inputs ARRAY [--out FILE]",
    .example = "layerwise predict mlp.safetensors --inputs new.csv --out classes.csv",
    .least = 1,
    .most = 1,
    .rank = 52,
    .flags = flags,
    .settings = cli_verb_tables[LW_PREDICT],
    .reads_arrays = true,
    .run = predict,
};
