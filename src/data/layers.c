#include "data/layers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

lw_layers *lw_layers_create(void) {
    lw_layers *layers = calloc(1, sizeof *layers);
    if (!layers) return NULL;
    layers->positions = json_object();
    layers->notes = json_array();
    if (layers->positions && layers->notes) return layers;
    lw_layers_free(layers);
    return NULL;
}

void lw_layers_free(lw_layers *layers) {
    if (!layers) return;
    for (int64_t i = 0; i < layers->count; i++) lw_array_free(layers->items[i].array);
    free(layers->items);
    json_decref(layers->positions);
    json_decref(layers->notes);
    lw_pool_free(&layers->pool);
    free(layers);
}

int64_t lw_layers_find(const lw_layers *layers, const char *name) {
    const json_t *position = json_object_get(layers->positions, name);
    return position ? json_integer_value(position) : -1;
}

lw_status lw_layers_add(lw_layers *layers, const char *name, const lw_array *array, lw_error *err) {
    if (!layers || !name || !array)
        return lw_fail(err, LW_ERR_ARGUMENT, "a layer needs a name and an array");
    if (lw_layers_find(layers, name) >= 0)
        return lw_fail_in(err, LW_ERR_DATA, array->file, "two layers are named '%s'; rename one",
                          name);
    const char *copy = lw_pool_format(&layers->pool, "%s", name);
    if (!copy ||
        !lw_reserve(&layers->items, &layers->capacity, layers->count + 1, sizeof(lw_layer)) ||
        json_object_set_new_nocheck(layers->positions, name, json_integer(layers->count)) != 0)
        return lw_fail_memory(err);
    layers->items[layers->count++] = (lw_layer){copy, lw_array_hold(array)};
    return LW_OK;
}

lw_status lw_layers_take(lw_layers *layers, const char *name, lw_array *array, lw_error *err) {
    lw_status status = lw_layers_add(layers, name, array, err);
    lw_array_free(array);
    return status;
}

lw_status lw_layers_note(lw_layers *layers, json_t *sentence, lw_error *err) {
    return json_array_append_new(layers->notes, sentence) == 0 ? LW_OK : lw_fail_memory(err);
}

int64_t lw_layers_count(const lw_layers *layers) {
    return layers->count;
}

const char *lw_layers_name(const lw_layers *layers, int64_t index) {
    return index >= 0 && index < layers->count ? layers->items[index].name : NULL;
}

const lw_array *lw_layers_array(const lw_layers *layers, int64_t index) {
    return index >= 0 && index < layers->count ? layers->items[index].array : NULL;
}

lw_phrase lw_layers_listing(const lw_layers *layers) {
    lw_phrase listing = {""};
    for (int64_t i = 0; i < layers->count; i++) {
        size_t used = strlen(listing.text), left = sizeof listing.text - used;
        bool full = left < 80;
        snprintf(listing.text + used, left, "%s%.64s", i ? ", " : "",
                 full ? "..." : layers->items[i].name);
        if (full) break;
    }
    return listing;
}
