/* Writing arrays to a file whose extension names the format: .npy (one array), .npz, .safetensors,
 * .csv or .tsv (the arrays side by side, under a header). The file appears whole or not at all. */
#ifndef LW_IO_WRITE_WRITE_H
#define LW_IO_WRITE_WRITE_H

#include "io/write/writer.h"

/* Finds out before a long job whether `count` arrays can be written to `path`. */
lw_status lw_write_check(const char *path, int64_t count, lw_error *err);

/* Whether the file can hold ids of this type beside other arrays. */
bool lw_write_takes_ids(const char *path, lw_type type);

/* `name` is the array's key, or heads its columns where it has no `column_names`. */
lw_status lw_write_array(const char *path, const char *name, const lw_array *array, lw_error *err);
lw_status lw_write_layers(const char *path, const lw_layers *layers, lw_error *err);

/* For outputs larger than memory: declare the arrays, append their rows in blocks, and close
 * (io/write/writer.h). Copies the entries; their strings must last until the writer is closed. */
lw_status lw_writer_open(const char *path, const lw_write_entry *entries, int64_t count,
                         lw_writer **writer, lw_error *err);

#endif
