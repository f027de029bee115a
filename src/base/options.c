#include "base/options.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"

lw_options *lw_options_create(void) {
    return calloc(1, sizeof(lw_options));
}

void lw_options_free(lw_options *options) {
    if (!options) return;
    for (int64_t i = 0; i < options->count; i++) lw_array_free(options->items[i].array);
    free(options->items);
    lw_pool_free(&options->pool);
    free(options);
}

const lw_option *lw_options_find(const lw_options *options, const char *name) {
    for (int64_t i = 0; options && i < options->count; i++)
        if (strcmp(options->items[i].name, name) == 0) return &options->items[i];
    return NULL;
}

static lw_status set(lw_options *options, const char *name, const char *value,
                     const lw_array *array, lw_error *err) {
    if (!options || !name || (!value && !array))
        return lw_fail(err, LW_ERR_ARGUMENT, "an option needs a name and a value");
    char *key = lw_pool_format(&options->pool, "%s", name);
    const char *copy = value ? lw_pool_format(&options->pool, "%s", value) : NULL;
    if (!key || (value && !copy) ||
        !lw_reserve(&options->items, &options->capacity, options->count + 1, sizeof(lw_option)))
        return lw_fail_memory(err);
    for (char *at = key; (at = strchr(at, '_'));) *at = '-';

    lw_option given = {key, copy, lw_array_hold(array)};
    lw_option *slot = (lw_option *)lw_options_find(options, key);
    if (slot)
        lw_array_free(slot->array);
    else
        slot = &options->items[options->count++];
    *slot = given;
    return LW_OK;
}

lw_status lw_options_set(lw_options *options, const char *name, const char *value, lw_error *err) {
    return set(options, name, value, NULL, err);
}

lw_status lw_options_set_array(lw_options *options, const char *name, const lw_array *array,
                               lw_error *err) {
    return set(options, name, NULL, array, err);
}

lw_status lw_options_set_all(lw_options *options, const char *const *pairs, lw_error *err) {
    for (; *pairs; pairs += 2) LW_TRY(lw_options_set(options, pairs[0], pairs[1], err));
    return LW_OK;
}

void lw_options_set_progress(lw_options *options, lw_progress progress, void *user) {
    options->progress = progress;
    options->user = user;
}
