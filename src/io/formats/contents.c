#include "io/formats/contents.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

lw_status lw_contents_read(const lw_format *format, const lw_array *bytes, const char *key,
                           lw_contents *contents, lw_error *err) {
    lw_contents_free(contents);
    *contents = (lw_contents){lw_layers_create(), key};
    if (!contents->arrays) return lw_fail_memory(err);
    lw_status status = format->read(bytes, contents, err);
    if (status != LW_OK && err) lw_error_set(err, status, bytes->file, 0, "%s", err->cause);
    for (int64_t i = 0; status == LW_OK && i < contents->arrays->count; i++) {
        const lw_layer *entry = &contents->arrays->items[i];
        status =
            lw_array_set_origin(entry->array, bytes->file, *entry->name ? entry->name : NULL, err);
    }
    return status;
}

void lw_contents_free(lw_contents *contents) {
    lw_layers_free(contents->arrays);
    free(contents->refusals);
    free(contents->aside.slots);
    *contents = (lw_contents){0};
}

lw_status lw_contents_refuse(lw_contents *contents, const char *key, const char *reason,
                             lw_error *err) {
    lw_refusal refusal = {lw_pool_format(&contents->arrays->pool, "%s", key), reason};
    if (!refusal.key || !lw_reserve(&contents->refusals, &contents->refusal_capacity,
                                    contents->refusal_count + 1, sizeof refusal))
        return lw_fail_memory(err);
    contents->refusals[contents->refusal_count++] = refusal;
    return LW_OK;
}

lw_status lw_contents_set_aside(lw_contents *contents, const char *key, lw_error *err) {
    const char *kept = lw_pool_format(&contents->arrays->pool, "%s", key);
    if (kept) lw_name_index_add(&contents->aside, lw_span_of(kept), 0);
    return kept && !contents->aside.failed ? LW_OK : lw_fail_memory(err);
}

bool lw_contents_cover(const lw_contents *contents, const char *key, const char *name) {
    return key ? lw_key_covers(key, name)
               : lw_name_index_find(&contents->aside, lw_span_of(name)).count == 0;
}

lw_status lw_check_nesting(int depth, int64_t entries, lw_error *err) {
    if (depth <= LW_NESTING_LIMIT && entries <= LW_ENTRY_LIMIT) return LW_OK;
    return lw_fail(err, LW_ERR_FORMAT,
                   "the limit is %d entries, nested %d deep; save the arrays that you need to a "
                   "file of their own",
                   LW_ENTRY_LIMIT, LW_NESTING_LIMIT);
}

/* What is left of `name` after `key`, or NULL if it starts otherwise. */
static const char *after_key(const char *key, const char *name) {
    for (key += *key == '/', name += *name == '/'; *key; key++, name++) {
        if (*key == '/' && !key[1]) break;
        if (*key != *name && !(*name && strchr("./", *key) && strchr("./", *name))) return NULL;
    }
    return name;
}

bool lw_key_covers(const char *key, const char *name) {
    const char *rest = after_key(key, name);
    return rest && strchr("./{(", *rest);
}

bool lw_key_equals(const char *key, const char *name) {
    const char *rest = after_key(key, name);
    return rest && !*rest;
}
