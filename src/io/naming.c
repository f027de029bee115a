/* The names of layers, and the choice among them. */
#include "io/reader.h"

/* The key after the last `parts` parts of the path. One part more than there are brings the
 * extension too; NULL beyond that. */
static const char *spell(const lw_read_item *layer, int parts, lw_pool *pool) {
    const char *file = layer->array->file, *key = layer->key, *start = file + strlen(file);
    if (parts == 0) return key;
    for (; parts > 0 && start > file; parts--)
        for (start--; start > file && start[-1] != '/';) start--;
    if (parts > 1) return NULL;
    size_t length = parts ? strlen(start) : lw_format_stem_length(start);
    return lw_pool_format(pool, "%.*s%s%s", (int)length, start, key ? ":" : "", key ? key : "");
}

/* Layers that share a name get more of their paths, until they differ. */
lw_status lw_name_layers(lw_reader *reader, lw_error *err) {
    lw_pool *pool = &reader->pool;
    int64_t count = reader->layer_count;
    int *parts = LW_NEW(pool, int, count);
    const char **names = LW_NEW(pool, const char *, count);
    for (int64_t i = 0; !pool->failed && i < count; i++) {
        lw_read_item *layer = &reader->layers[i];
        parts[i] = !layer->key || !layer->source->format;
        names[i] = layer->name = spell(layer, parts[i], pool);
    }
    for (bool changed = true; changed;) {
        lw_match twins = {0};
        lw_names all = {names, count};
        if (!lw_match_names(all, all, (lw_name_rule){0}, pool, &twins)) break;
        changed = false;
        for (int64_t i = 0; i < count; i++) {
            const char *longer =
                twins.ambiguous[i] ? spell(&reader->layers[i], ++parts[i], pool) : NULL;
            if (longer) names[i] = reader->layers[i].name = longer;
            changed |= longer != NULL;
        }
    }
    return pool->failed ? lw_fail_memory(err) : LW_OK;
}

bool lw_layer_is_chosen(const char *term, const lw_read_item *layer) {
    return lw_glob_matches(term, layer->name) || lw_glob_matches(term, layer->key) ||
           lw_glob_matches(term, layer->sliced) ||
           (!layer->key && lw_glob_matches(term, lw_path_base(layer->array->file)));
}

static lw_status fail_unmatched(const lw_reader *reader, const char *term, lw_error *err) {
    lw_layer names[64];
    lw_layers first = {.items = names, .count = LW_MIN(reader->layer_count, LW_COUNT(names))};
    for (int64_t i = 0; i < first.count; i++) names[i] = (lw_layer){reader->layers[i].name};
    return lw_fail(err, LW_ERR_DATA, "--layers '%.100s' matches no layer; there are: %s", term,
                   lw_layers_listing(&first).text);
}

lw_status lw_choose_layers(lw_reader *reader, lw_error *err) {
    lw_string_list terms = lw_split_list(reader->settings.layers, &reader->pool);
    int64_t total = reader->layer_count, count = 0;
    lw_read_item *chosen = LW_NEW(&reader->pool, lw_read_item, total);
    bool *taken = LW_NEW(&reader->pool, bool, total);
    if (reader->pool.failed) return lw_fail_memory(err);
    if (terms.count == 0 || total == 0) return LW_OK;
    for (int64_t i = 0; i < terms.count; i++) {
        for (int64_t j = 0; j < total; j++) {
            if (!lw_layer_is_chosen(terms.items[i], &reader->layers[j])) continue;
            if (!taken[j]) chosen[count++] = reader->layers[j];
            taken[j] = terms.used[i] = true;
        }
        if (!terms.used[i]) return fail_unmatched(reader, terms.items[i], err);
    }
    for (int64_t j = 0; j < total; j++)
        if (!taken[j]) lw_array_free(reader->layers[j].array);
    memcpy(reader->layers, chosen, count * sizeof *chosen);
    reader->layer_count = count;
    return LW_OK;
}
