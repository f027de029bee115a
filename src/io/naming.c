/* The names of layers, and the choice among them. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "io/reading.h"

static size_t without(const char *path, size_t length, const char *ending) {
    size_t tail = strlen(ending);
    bool ends = length > tail && strncasecmp(path + length - tail, ending, tail) == 0;
    return ends ? length - tail : length;
}

size_t lw_stem_length(const char *path) {
    static const char *const extensions[] = {".npy",  ".npz", ".safetensors", ".mat", ".h5",
                                             ".hdf5", ".hdf", ".nwb",         ".idx", ".csv",
                                             ".tsv",  ".tab", ".txt",         ".dat", ".data"};
    size_t length = without(path, strlen(path), ".gz"), stem = length;
    for (int64_t i = 0; stem == length && i < LW_COUNT(extensions); i++)
        stem = without(path, length, extensions[i]);
    return stem;
}

/* The key after the last `parts` parts of the path. One part more than there are brings the
 * extension too; NULL beyond that. */
static const char *spell(const lw_item *layer, int parts, lw_pool *pool) {
    const char *file = layer->array->file, *key = layer->key, *start = file + strlen(file);
    if (parts == 0) return key;
    for (; parts > 0 && start > file; parts--)
        for (start--; start > file && start[-1] != '/';) start--;
    if (parts > 1) return NULL;
    size_t length = parts ? strlen(start) : lw_stem_length(start);
    return lw_pool_format(pool, "%.*s%s%s", (int)length, start, key ? ":" : "", key ? key : "");
}

static bool count_names(const lw_reading *reading, json_t *counts) {
    json_object_clear(counts);
    for (int64_t i = 0; i < reading->layer_count; i++) {
        const char *name = reading->layers[i].name;
        json_int_t seen = json_integer_value(json_object_get(counts, name));
        if (json_object_set_new_nocheck(counts, name, json_integer(seen + 1)) != 0) return false;
    }
    return true;
}

/* Layers that share a name get more of their paths, until they differ. */
lw_status lw_name_layers(lw_reading *reading, lw_error *err) {
    lw_pool *pool = &reading->pool;
    int *parts = LW_NEW(pool, int, reading->layer_count);
    for (int64_t i = 0; parts && i < reading->layer_count; i++) {
        lw_item *layer = &reading->layers[i];
        parts[i] = !layer->key || !layer->source->format;
        layer->name = spell(layer, parts[i], pool);
    }
    json_t *counts = json_object();
    bool fine = parts && counts;
    for (bool changed = true;
         changed && (fine = fine && !pool->failed && count_names(reading, counts));) {
        changed = false;
        for (int64_t i = 0; i < reading->layer_count; i++) {
            lw_item *layer = &reading->layers[i];
            if (json_integer_value(json_object_get(counts, layer->name)) == 1) continue;
            const char *longer = spell(layer, ++parts[i], pool);
            if (longer) layer->name = longer;
            changed |= longer != NULL;
        }
    }
    json_decref(counts);
    return fine ? LW_OK : lw_fail_memory(err);
}

static bool is_chosen(const char *term, const lw_item *layer) {
    const char *file = layer->array->file, *slash = strrchr(file, '/');
    return lw_glob_matches(term, layer->name) || lw_glob_matches(term, layer->key) ||
           (!layer->key && lw_glob_matches(term, slash ? slash + 1 : file));
}

static lw_status fail_unmatched(const lw_reading *reading, const char *term, lw_error *err) {
    lw_layer names[64];
    lw_layers first = {.items = names, .count = LW_MIN(reading->layer_count, LW_COUNT(names))};
    for (int64_t i = 0; i < first.count; i++) names[i] = (lw_layer){reading->layers[i].name};
    return lw_fail(err, LW_ERR_DATA, "--layers '%.100s' matches no layer; there are: %s", term,
                   lw_layers_listing(&first).text);
}

lw_status lw_choose_layers(lw_reading *reading, lw_error *err) {
    lw_string_list terms = lw_split_list(reading->settings.layers, &reading->pool);
    int64_t total = reading->layer_count, count = 0;
    lw_item *chosen = LW_NEW(&reading->pool, lw_item, total);
    bool *taken = LW_NEW(&reading->pool, bool, total);
    if (reading->pool.failed) return lw_fail_memory(err);
    if (terms.count == 0 || total == 0) return LW_OK;
    for (int64_t i = 0; i < terms.count; i++) {
        for (int64_t j = 0; j < total; j++) {
            if (!is_chosen(terms.items[i], &reading->layers[j])) continue;
            if (!taken[j]) chosen[count++] = reading->layers[j];
            taken[j] = terms.used[i] = true;
        }
        if (!terms.used[i]) return fail_unmatched(reading, terms.items[i], err);
    }
    for (int64_t j = 0; j < total; j++)
        if (!taken[j]) lw_array_free(reading->layers[j].array);
    memcpy(reading->layers, chosen, count * sizeof *chosen);
    reading->layer_count = count;
    return LW_OK;
}
