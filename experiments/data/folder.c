#include "experiments/data/folder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "io/bytes.h"

const char *lw_data_default_folder(lw_pool *pool) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    return cache && *cache ? lw_pool_format(pool, "%s/layerwise/data", cache)
                           : lw_pool_format(pool, "%s/.cache/layerwise/data", home ? home : ".");
}

const char *lw_data_find(lw_data_folder *folder, const char *file) {
    char *path = lw_pool_format(&folder->pool, "%s/%s", folder->path, file);
    if (!path) return NULL;
    char *dot = strrchr(path, '.');
    if (access(path, F_OK) != 0 && dot && strcmp(dot, ".gz") == 0) *dot = '\0';
    return access(path, F_OK) == 0 ? path : NULL;
}

lw_status lw_data_path(lw_data_folder *folder, const char *name, const char *file,
                       const char **path, lw_error *err) {
    if ((*path = lw_data_find(folder, file))) return LW_OK;
    if (folder->pool.failed) return lw_fail_memory(err);
    folder->lacks_file = true;
    return lw_fail_in(err, LW_ERR_DATA, folder->path,
                      "this experiment needs %s; get it with 'layerwise data fetch %s', or name "
                      "its folder with --data",
                      file, name);
}

static lw_status read_once(lw_data_folder *folder, const char *path, bool as_bytes,
                           lw_array **array, lw_error *err) {
    if (!folder->arrays) folder->arrays = lw_layers_create();
    if (!folder->arrays || !path) return lw_fail_memory(err);
    if (lw_layers_find(folder->arrays, path) < 0) {
        LW_TRY(as_bytes ? lw_bytes_read(path, array, err) : lw_array_read(path, NULL, array, err));
        LW_TRY(lw_layers_take(folder->arrays, path, *array, err));
    }
    *array = folder->arrays->items[lw_layers_find(folder->arrays, path)].array;
    return LW_OK;
}

lw_status lw_data_array(lw_data_folder *folder, const char *name, const char *file, const char *key,
                        lw_array **array, lw_error *err) {
    const char *path;
    LW_TRY(lw_data_path(folder, name, file, &path, err));
    if (key) path = lw_pool_format(&folder->pool, "%s:%s", path, key);
    return read_once(folder, path, false, array, err);
}

lw_status lw_data_bytes(lw_data_folder *folder, const char *name, const char *file,
                        lw_array **bytes, lw_error *err) {
    const char *path;
    LW_TRY(lw_data_path(folder, name, file, &path, err));
    return read_once(folder, path, true, bytes, err);
}

void lw_data_close(lw_data_folder *folder) {
    lw_layers_free(folder->arrays);
    lw_molecules_free(folder->qm7);
    lw_molecules_free(folder->qm7b);
    lw_pool_free(&folder->pool);
}
