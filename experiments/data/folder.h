/* The folder of data sets. What is read from it is kept for all seeds and experiments. */
#ifndef LW_EXPERIMENTS_DATA_FOLDER_H
#define LW_EXPERIMENTS_DATA_FOLDER_H

#include <layerwise.h>

#include "data/layers.h"

/* Start from {path}, and close it. */
typedef struct {
    const char *path;
    bool lacks_file; /* the last failure was for want of a file */
    lw_layers *arrays;
    lw_molecules *qm7, *qm7b;
    lw_pool pool;
} lw_data_folder;

/* $XDG_CACHE_HOME/layerwise/data, or the same in ~/.cache. NULL if memory runs out. */
const char *lw_data_default_folder(lw_pool *pool);

/* The path of a file, which may also be there without its ".gz"; NULL if it is not. */
const char *lw_data_find(lw_data_folder *folder, const char *file);

/* The same, failing with the advice to fetch the data set `name`. */
lw_status lw_data_path(lw_data_folder *folder, const char *name, const char *file,
                       const char **path, lw_error *err);

/* An array of such a file, where `key` may be NULL; and its unpacked bytes. The folder owns both.
 */
lw_status lw_data_array(lw_data_folder *folder, const char *name, const char *file, const char *key,
                        lw_array **array, lw_error *err);
lw_status lw_data_bytes(lw_data_folder *folder, const char *name, const char *file,
                        lw_array **bytes, lw_error *err);

void lw_data_close(lw_data_folder *folder);

#endif
