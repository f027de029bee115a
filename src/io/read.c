#include "io/read.h"

#include <string.h>
#include <sys/stat.h>

#include "core/error.h"
#include "io/format.h"

const lw_setting lw_read_table[] = {{0}};

static const lw_format *const formats[] = {&lw_format_npy, &lw_format_npz, &lw_format_safetensors,
                                           &lw_format_idx};

/* Splits "FILE:KEY" at the first colon that follows the name of an existing file. */
static const char *split_name(lw_pool *pool, const char *name, const char **key) {
    struct stat about;
    char *path = lw_pool_format(pool, "%s", name);
    *key = NULL;
    if (!path || stat(path, &about) == 0) return path;
    for (char *colon = path; (colon = strchr(colon, ':')); *colon++ = ':') {
        *colon = '\0';
        if (stat(path, &about) != 0) continue;
        *key = colon + 1;
        break;
    }
    return path;
}

static lw_status read_entries(const char *path, lw_layers *entries, lw_error *err) {
    lw_array *bytes;
    LW_TRY(lw_bytes_read(path, &bytes, err));
    lw_status status = lw_fail_in(err, LW_ERR_FORMAT, path, "not an npy, npz or IDX file");
    for (int64_t i = 0; i < LW_COUNT(formats); i++)
        if (formats[i]->recognises(bytes)) status = formats[i]->read(bytes, entries, err);
    lw_array_free(bytes);
    if (status != LW_OK && err) lw_error_set(err, status, path, err->line, "%s", err->cause);
    if (status == LW_OK && entries->count == 0)
        return lw_fail_in(err, LW_ERR_FORMAT, path, "the file holds no array");
    for (lw_layer *entry = entries->items;
         status == LW_OK && entry < entries->items + entries->count; entry++)
        status = lw_array_set_origin(entry->array, path, *entry->name ? entry->name : NULL, err);
    return status;
}

/* The entries of the file that `name` means: from `*first`, `*count` of them. */
static lw_status find_entries(const char *name, lw_layers *entries, int64_t *first, int64_t *count,
                              lw_error *err) {
    const char *key, *path = entries ? split_name(&entries->pool, name, &key) : NULL;
    if (!path) return lw_fail_memory(err);
    LW_TRY(read_entries(path, entries, err));
    *first = key ? lw_layers_find(entries, key) : 0;
    *count = key ? 1 : entries->count;
    if (*first >= 0) return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, path, "there is no array '%s'; the file holds: %s", key,
                      lw_layers_listing(entries).text);
}

lw_status lw_array_read(const char *name, const lw_options *options, lw_array **array,
                        lw_error *err) {
    *array = NULL;
    LW_TRY(lw_settings_refuse_unknown((const lw_setting *[]){lw_read_table, NULL}, options, err));
    lw_layers *entries = lw_layers_create();
    int64_t first, count;
    lw_status status = find_entries(name, entries, &first, &count, err);
    if (status == LW_OK && count > 1)
        status = lw_fail_in(err, LW_ERR_DATA, name,
                            "the file holds several arrays (%s); name one as FILE:KEY",
                            lw_layers_listing(entries).text);
    if (status == LW_OK) *array = lw_array_hold(entries->items[first].array);
    lw_layers_free(entries);
    return status;
}

static bool is_same_entry(const lw_array *a, const lw_array *b) {
    struct stat first, second;
    return b && a->key && b->key && strcmp(a->key, b->key) == 0 && stat(a->file, &first) == 0 &&
           stat(b->file, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The key, or the file's name less folder and extension; the full name where that is taken. */
static lw_status add_layer(lw_layers *layers, const lw_array *array, lw_error *err) {
    const char *name = array->key, *slash = strrchr(array->file, '/'),
               *base = slash ? slash + 1 : array->file;
    if (!name) {
        size_t length = strlen(base);
        if (length > 3 && strcmp(base + length - 3, ".gz") == 0) length -= 3;
        if (length > 4 && strncmp(base + length - 4, ".npy", 4) == 0) length -= 4;
        name = lw_pool_format(&layers->pool, "%.*s", (int)length, base);
        if (!name) return lw_fail_memory(err);
    }
    lw_phrase title = lw_array_title(array, "");
    return lw_layers_add(layers, lw_layers_find(layers, name) < 0 ? name : title.text, array, err);
}

static lw_status add_layers(const char *name, const lw_beside *beside, int beside_count,
                            lw_layers *layers, lw_error *err) {
    lw_layers *entries = lw_layers_create();
    int64_t first = 0, count = 0;
    lw_status status = find_entries(name, entries, &first, &count, err);
    for (int64_t i = first; status == LW_OK && i < first + count; i++) {
        bool is_layer = true;
        for (int j = 0; j < beside_count; j++)
            is_layer &= !is_same_entry(entries->items[i].array, beside[j].array);
        if (is_layer) status = add_layer(layers, entries->items[i].array, err);
    }
    lw_layers_free(entries);
    return status;
}

lw_status lw_read_together(const char *const *names, int64_t count, lw_beside *beside,
                           int beside_count, const lw_options *options, lw_layers **layers,
                           lw_error *err) {
    *layers = NULL;
    LW_TRY(lw_settings_refuse_unknown((const lw_setting *[]){lw_read_table, NULL}, options, err));
    for (int i = 0; i < beside_count; i++)
        if (beside[i].name) LW_TRY(lw_array_read(beside[i].name, options, &beside[i].array, err));
    lw_layers *made = lw_layers_create();
    lw_status status = made ? LW_OK : lw_fail_memory(err);
    for (int64_t i = 0; status == LW_OK && i < count; i++)
        status = add_layers(names[i], beside, beside_count, made, err);
    if (status == LW_OK)
        *layers = made;
    else
        lw_layers_free(made);
    return status;
}

lw_status lw_layers_read(const char *const *names, int64_t count, const lw_options *options,
                         lw_layers **layers, lw_error *err) {
    return lw_read_together(names, count, NULL, 0, options, layers, err);
}
