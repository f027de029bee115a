/* One entry of a result's "findings": {"kind", "layers", "text"}. */
#ifndef LW_DATA_FINDING_H
#define LW_DATA_FINDING_H

#include "data/result.h"

/* Takes over `sentence`. `which` lists `count` positions among `layers`. */
static inline void lw_finding_add(lw_result *result, const char *kind, const lw_layers *layers,
                                  const int64_t *which, int64_t count, json_t *sentence) {
    bool *failed = &result->failed;
    json_t *finding = lw_json_add(json_object_get(result->json, "findings"), json_object(), failed);
    lw_json_set(finding, "kind", json_string(kind), failed);
    json_t *names = lw_json_set(finding, "layers", json_array(), failed);
    for (int64_t i = 0; i < count; i++)
        lw_json_add(names, lw_json_string(layers->items[which[i]].name), failed);
    lw_json_set(finding, "text", sentence, failed);
}

#endif
