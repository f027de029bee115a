/* Writing arrays to a file whose extension names the format: .npy (one array), .npz, .safetensors,
 * .csv or .tsv (the arrays side by side, under a header). The file appears whole or not at all. */
#ifndef LW_IO_WRITE_WRITE_H
#define LW_IO_WRITE_WRITE_H

#include "data/layers.h"
#include "data/matrix.h"

/* Finds out before a long job whether `count` arrays can be written to `path`. */
lw_status lw_write_check(const char *path, int64_t count, lw_error *err);

/* `name` is the array's key, or heads its columns where it has no `column_names`. */
lw_status lw_write_array(const char *path, const char *name, const lw_array *array, lw_error *err);
lw_status lw_write_layers(const char *path, const lw_layers *layers, lw_error *err);

/* For outputs larger than memory: declare the arrays, then append their rows in blocks. */
typedef struct lw_writer lw_writer;

typedef struct {
    const char *name;
    lw_type type;
    int axes;
    int64_t shape[LW_MAX_AXES];      /* the first is the number of rows in all */
    const char *const *column_names; /* for a table; may be NULL */
    int64_t longest_text;            /* LW_TEXT: the most bytes in an element */
} lw_write_entry;

/* Copies the entries; their strings must last until the writer is closed. */
lw_status lw_writer_open(const char *path, const lw_write_entry *entries, int64_t count,
                         lw_writer **writer, lw_error *err);

/* Both take the next rows, as one block for each entry. A block has its entry's type, except that
 * any numbers serve an entry of LW_FLOAT32 or LW_FLOAT64. */
lw_status lw_writer_append(lw_writer *writer, const lw_matrix *blocks, lw_error *err);
lw_status lw_writer_append_arrays(lw_writer *writer, const lw_array *const *blocks, lw_error *err);

/* Frees the writer, which may be NULL. If `status` is LW_OK and every row has come, puts the file
 * in place; otherwise discards it and returns the failure. */
lw_status lw_writer_close(lw_writer *writer, lw_status status, lw_error *err);

#endif
