/* A result made again from its JSON, so that it can outlive its process. */
#include <string.h>

#include <layerwise/binding.h>

#include "base/error.h"
#include "report/kind.h"

const char *lw_result_kind(const lw_result *result) {
    return result->kind;
}

/* A result borrows its kind's name, so it needs the library's own copy. One that no report shows
 * needs no name. */
static const char *static_name(const char *kind) {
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
    LW_TRY(lw_result_create(static_name(kind), NULL, result, err));
    return lw_result_finish(result, fill(*result, json, arrays, err), err);
}
