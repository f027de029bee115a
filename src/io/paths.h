/* File names as users type them, and the files of a folder. */
#ifndef LW_IO_PATHS_H
#define LW_IO_PATHS_H

#include <sys/stat.h>

#include "data/names/match.h"

/* As stat, where "-" is standard input. False if there is no such file. */
bool lw_path_stat(const char *path, struct stat *about);
bool lw_path_is_folder(const char *path);

/* Splits "FILE:KEY" at the first colon that follows the name of an existing file. Returns FILE, or
 * all of `name` with `*key` NULL. Both belong to `pool`; NULL is returned if memory runs out. */
const char *lw_path_split(lw_pool *pool, const char *name, const char **key);

/* What follows the last slash. */
const char *lw_path_base(const char *path);

/* The length of `path` less ".gz", and then less one of `extensions` (".h5 .hdf5"), in any case. */
size_t lw_path_stem_length(const char *path, const char *extensions);
bool lw_path_has_extension(const char *path, const char *extensions);

/* The paths of what is in the folder, in natural order and in `pool`. Leaves out hidden files, and
 * the locks of office programs. */
lw_status lw_folder_list(const char *path, lw_pool *pool, lw_names *files, lw_error *err);

#endif
