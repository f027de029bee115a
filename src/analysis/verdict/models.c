#include "analysis/verdict/models.h"

#include <string.h>

#include "base/error.h"
#include "data/names/match.h"

int lw_model_name_length(const char *layer) {
    const char *slash = strrchr(layer, '/');
    return slash ? (int)(slash - layer) : 0;
}

const char *lw_slice_index(const char *layer) {
    const char *dot = strrchr(layer, '.');
    return dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")] ? dot : strchr(layer, '\0');
}

static lw_partition by_name(const char **names, int64_t count, lw_pool *pool) {
    lw_match match = {0};
    lw_names all = {names, count};
    if (!pool->failed) lw_match_names(all, all, (lw_name_rule){0}, pool, &match);
    return lw_partition_by_id(match.partner, NULL, count, pool);
}

lw_partition lw_models_of(const lw_layers *layers, lw_pool *pool) {
    const char **names = LW_NEW(pool, const char *, layers->count);
    for (int64_t i = 0; names && i < layers->count; i++) {
        const char *name = layers->items[i].name;
        names[i] = lw_pool_format(pool, "%.*s/", lw_model_name_length(name), name);
    }
    return by_name(names, layers->count, pool);
}

/* The archive without its extension, or the folder of a file that is one layer. */
static const char *source_of(const lw_array *array, lw_pool *pool) {
    const char *file = array->file ? array->file : "", *base = file + lw_model_name_length(file);
    const char *end = array->key && strrchr(base, '.') ? strrchr(base, '.') : base;
    return lw_pool_format(pool, "%.*s", (int)(end - file), file);
}

/* Takes from the sources' paths what all have in common, at either end. */
static void shorten(const char **sources, int64_t count, lw_pool *pool) {
    for (bool common = true; common && !pool->failed;) {
        const char *last = strrchr(sources[0], '/');
        size_t head = strcspn(sources[0], "/") + 1;
        bool same_head = last, same_tail = last;
        for (int64_t i = 1; last && i < count; i++) {
            same_head &= strncmp(sources[i], sources[0], head) == 0;
            same_tail &= strrchr(sources[i], '/') && strcmp(strrchr(sources[i], '/'), last) == 0;
        }
        common = same_head || same_tail;
        for (int64_t i = 0; common && i < count; i++)
            sources[i] = same_head ? sources[i] + head
                                   : lw_pool_format(pool, "%.*s", lw_model_name_length(sources[i]),
                                                    sources[i]);
    }
}

/* Without what the reader put in front to tell the files apart, and without slashes of its own. */
static const char *name_within(const char *model, const lw_layer *layer, lw_pool *pool) {
    const char *key = layer->array->key, *own = layer->name;
    const char *keyed = key ? lw_pool_format(pool, ":%s", key) : NULL;
    const char *mark = keyed ? strstr(own, keyed) : strrchr(own, '/');
    char *name = lw_pool_format(pool, "%s/%s", model, mark ? mark + 1 : own);
    for (char *slash; name && (slash = strchr(name + strlen(model) + 1, '/'));) *slash = '.';
    return name;
}

lw_status lw_models_name(const lw_layers *layers, lw_layers **named, lw_error *err) {
    LW_LOCAL_POOL(pool);
    *named = lw_layers_create();
    const char **sources = LW_NEW(&pool, const char *, layers->count);
    for (int64_t i = 0; sources && i < layers->count; i++)
        sources[i] = source_of(layers->items[i].array, &pool);
    lw_partition models = by_name(sources, layers->count, &pool);
    if (pool.failed || !*named) return lw_fail_memory(err);
    bool several = models.count > 1;
    for (int64_t i = 0; i < layers->count; i++)
        several &= *sources[i] && lw_group_size(&models, models.of[i]) > 1;
    if (several) shorten(sources, layers->count, &pool);
    lw_notes_extend(&(*named)->notes, layers->notes);
    for (int64_t i = 0; i < layers->count; i++) {
        const lw_layer *layer = &layers->items[i];
        const char *name =
            several && !pool.failed ? name_within(sources[i], layer, &pool) : layer->name;
        if (pool.failed) return lw_fail_memory(err);
        LW_TRY(lw_layers_add(*named, name, layer->array, err));
    }
    return LW_OK;
}

lw_status lw_baselines_find(const lw_layers *layers, const char *name, int64_t *baselines,
                            lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t common = lw_layers_find(layers, name), found = 0;
    for (int64_t i = 0; i < layers->count; i++) {
        const char *own = layers->items[i].name;
        int length = lw_model_name_length(own);
        const char *twin = lw_pool_format(&pool, "%s/%s", name, length ? own + length + 1 : own);
        const char *inner = lw_pool_format(&pool, "%.*s/%s", length, own, twin ? twin : "");
        const char *slice = lw_pool_format(&pool, "%s%s", name, lw_slice_index(own));
        if (pool.failed) return lw_fail_memory(err);
        baselines[i] = common >= 0 ? common : lw_layers_find(layers, twin);
        if (baselines[i] < 0) baselines[i] = lw_layers_find(layers, inner);
        if (baselines[i] < 0) baselines[i] = lw_layers_find(layers, slice);
        found += baselines[i] >= 0;
        if (baselines[i] == i) baselines[i] = -1;
    }
    if (found) return LW_OK;
    return lw_fail(err, LW_ERR_ARGUMENT,
                   "--baseline '%.100s' is no layer and no model; there are: %s", name,
                   lw_layers_listing(layers).text);
}
