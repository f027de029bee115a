/* The index of a safetensors file in shards, as Hugging Face's libraries write it:
 * {"weight_map": {TENSOR: FILE}}, with the files beside it. */
#include <stdlib.h>

#include "io/formats/contents.h"
#include "io/formats/safetensors.h"
#include "io/paths.h"

enum { SNIFFED = 1 << 16, INDEX_LIMIT = 16 << 20 };

typedef struct {
    const char *name, *file;
    lw_array *array;
} tensor;

static bool recognises(const lw_array *bytes) {
    return lw_bytes_start_with(bytes, "{", 1) &&
           memmem(bytes->data, LW_MIN(bytes->rows, SNIFFED), "\"weight_map\"", 12);
}

/* Gives its array to each of the tensors that share the first one's file. */
static lw_status read_shard(const char *index, tensor *tensors, int64_t count, lw_error *err) {
    LW_LOCAL_POOL(pool);
    const char *file = tensors->file;
    if (!lw_path_has_extension(file, ".safetensors") || lw_path_base(file) != file)
        return lw_fail_format(err, "the shard '%.200s' is no safetensors file beside the index",
                              file);
    const char *path =
        lw_pool_format(&pool, "%.*s%s", (int)(lw_path_base(index) - index), index, file);
    if (!path) return lw_fail_memory(err);
    lw_layers *shard;
    lw_error cause;
    lw_status status = lw_safetensors_read(path, &shard, NULL, &cause);
    if (status == LW_ERR_MEMORY) return lw_fail_memory(err);
    if (status != LW_OK) return lw_fail(err, status, "the shard %.200s: %s", file, cause.cause);
    for (tensor *at = tensors; status == LW_OK && at < tensors + count; at++) {
        if (strcmp(at->file, file) != 0) continue;
        at->array = lw_array_hold(lw_layers_array(shard, lw_layers_find(shard, at->name)));
        if (!at->array)
            status = lw_fail_format(err, "the shard %.200s lacks '%.200s'", file, at->name);
    }
    lw_layers_free(shard);
    return status;
}

static int compare_names(const void *a, const void *b) {
    return lw_natural_compare(((const tensor *)a)->name, ((const tensor *)b)->name);
}

static lw_status add_tensors(const char *index, json_t *map, lw_contents *contents, lw_error *err) {
    LW_TRY(lw_check_nesting(0, (int64_t)json_object_size(map), err));
    LW_LOCAL_POOL(pool);
    tensor *tensors = LW_NEW(&pool, tensor, (int64_t)json_object_size(map));
    if (!tensors) return lw_fail_memory(err);
    int64_t count = 0;
    bool alphabetical = true; /* which is the writer's order, and nobody's choice */
    const char *name;
    json_t *file;
    json_object_foreach(map, name, file) {
        if (!json_is_string(file)) return lw_fail_format(err, "'%.200s' has no shard", name);
        alphabetical &= count == 0 || strcmp(tensors[count - 1].name, name) < 0;
        tensors[count++] = (tensor){name, json_string_value(file)};
    }
    if (alphabetical) qsort(tensors, count, sizeof *tensors, compare_names);
    lw_status status = LW_OK;
    for (int64_t i = 0; i < count; i++) {
        if (status == LW_OK && !tensors[i].array)
            status = read_shard(index, tensors + i, count - i, err);
        if (status == LW_OK)
            status = lw_layers_add(contents->arrays, tensors[i].name, tensors[i].array, err);
        lw_array_free(tensors[i].array);
    }
    return status;
}

static lw_status read_index(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    json_t *index = NULL;
    if (bytes->rows <= INDEX_LIMIT) LW_TRY(lw_json_parse(bytes->data, bytes->rows, 0, &index, err));
    json_t *map = json_object_get(index, "weight_map");
    lw_status status =
        json_is_object(map)
            ? add_tensors(bytes->file, map, contents, err)
            : lw_fail_format(err, "the index of shards is damaged, or longer than 16 MB");
    json_decref(index);
    return status;
}

/* It has no extension, or a folder would give every tensor twice. */
const lw_format lw_format_shards = {"", recognises, read_index};
