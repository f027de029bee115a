#include <string.h>

#include <layerwise/binding.h>

#include "core/cells.h"
#include "core/error.h"
#include "io/read.h"
#include "report/kind.h"

int lw_read_takes(const char *option) {
    return lw_settings_find(lw_read_table, option) != NULL;
}

lw_status lw_layers_read_beside(const char *const *names, int64_t count, const char *const *beside,
                                int beside_count, const lw_options *options, lw_array **arrays,
                                lw_layers **layers, lw_error *err) {
    lw_pool pool = {0};
    *layers = NULL;
    for (int i = 0; i < beside_count; i++) arrays[i] = NULL;
    lw_beside *wanted = LW_NEW(&pool, lw_beside, beside_count + 1);
    if (!wanted) return lw_fail_memory(err);
    for (int i = 0; i < beside_count; i++) wanted[i].name = beside[i];
    lw_status status = lw_read_together(names, count, wanted, beside_count, options, layers, err);
    for (int i = 0; i < beside_count; i++) arrays[i] = wanted[i].array;
    lw_pool_free(&pool);
    return status;
}

lw_status lw_array_render(const lw_array *array, char **json, lw_error *err) {
    *json = NULL;
    if (array->type != LW_TEXT)
        return lw_fail(err, LW_ERR_ARGUMENT, "the array holds numbers; use lw_array_copy");
    lw_cells cells;
    LW_TRY(lw_cells_open(&cells, array, err));
    json_t *list = json_array();
    bool failed = false;
    for (int64_t i = 0; i < array->rows; i++)
        for (int64_t j = 0; j < array->columns; j++)
            lw_json_add(list, lw_json_string(lw_cells_text(&cells, i, j)), &failed);
    lw_cells_close(&cells);
    if (!failed) *json = lw_json_dump(list, JSON_COMPACT);
    json_decref(list);
    return *json ? LW_OK : lw_fail_memory(err);
}

const char *lw_result_kind(const lw_result *result) {
    return result->kind;
}

/* A result borrows its kind's name, so it needs the library's own copy. One that no report shows
 * needs no name. */
static const char *lasting_name(const char *kind) {
#define ENTRY(name)                                                                                \
    if (strcmp(kind, #name) == 0) return #name;
#include "report_kinds.inc"
#undef ENTRY
    return "";
}

static lw_status fill(lw_result *result, const char *json, const lw_layers *arrays, lw_error *err) {
    json_decref(result->json);
    LW_TRY(lw_json_parse(json, json ? strlen(json) : 0, 0, &result->json, err));
    if (!result->json)
        return lw_fail(err, LW_ERR_FORMAT, "a result is damaged: it is no valid JSON");
    result->settings = json_object_get(result->json, "settings");
    result->notes = json_object_get(result->json, "notes");
    if (!json_is_object(result->settings) || !json_is_array(result->notes))
        return lw_fail(err, LW_ERR_FORMAT, "the JSON is not a result: it lacks settings or notes");
    for (int64_t i = 0; arrays && i < lw_layers_count(arrays); i++)
        LW_TRY(lw_layers_add(result->arrays, lw_layers_name(arrays, i), lw_layers_array(arrays, i),
                             err));
    return LW_OK;
}

lw_status lw_result_restore(const char *kind, const char *json, const lw_layers *arrays,
                            lw_result **result, lw_error *err) {
    LW_TRY(lw_result_create(lasting_name(kind), NULL, result, err));
    return lw_result_finish(result, fill(*result, json, arrays, err), err);
}
