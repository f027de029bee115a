/* What a binding to another language needs beyond the jobs: strings out of arrays, and results
 * that outlive their process. */
#ifndef LAYERWISE_BINDING_H
#define LAYERWISE_BINDING_H

#include <layerwise/result.h>

/* The elements of an array of LW_TEXT, in C order, as one JSON list with null for what is missing.
 * Release it with lw_text_free. */
LW_API lw_status lw_array_render(const lw_array *array, char **json, lw_error *err);

/* Which job made the result, such as "analysis". The string lives as long as the library. */
LW_API const char *lw_result_kind(const lw_result *result);

/* Makes a result again from its kind, its rendering as "json" and its arrays, which may be NULL. */
LW_API lw_status lw_result_restore(const char *kind, const char *json, const lw_layers *arrays,
                                   lw_result **result, lw_error *err);

#endif
