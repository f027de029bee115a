/* Writing arrays in blocks of rows, and what a format provides for that. */
#ifndef LW_IO_WRITE_WRITER_H
#define LW_IO_WRITE_WRITER_H

#include "base/json.h"
#include "data/cells.h"
#include "data/layers.h"
#include "io/write/output.h"

typedef struct lw_writer lw_writer;

typedef struct {
    const char *name;
    lw_type type;
    int axes;
    int64_t shape[LW_MAX_AXES];      /* the first is the number of rows in all */
    const char *const *column_names; /* for a table; may be NULL */
    int64_t longest_text;            /* LW_TEXT: the most bytes in an element */
} lw_write_entry;

/* Both take the next rows, as one block for each entry. A block has its entry's type, except that
 * any numbers serve an entry of LW_FLOAT32 or LW_FLOAT64. `first`, unless it is NULL, is the first
 * entry's block, and the matrices follow it. */
lw_status lw_writer_append_after(lw_writer *writer, const lw_array *first, const lw_matrix *blocks,
                                 lw_error *err);
lw_status lw_writer_append_arrays(lw_writer *writer, const lw_array *const *blocks, lw_error *err);

/* The entry for a whole array, with its lists in `pool`. */
lw_status lw_write_entry_of(const lw_layer *layer, lw_pool *pool, lw_write_entry *entry,
                            lw_error *err);

/* Frees the writer, which may be NULL. If `status` is LW_OK and every row has come, puts the file
 * in place; otherwise discards it and returns the failure. */
lw_status lw_writer_close(lw_writer *writer, lw_status status, lw_error *err);

/* The rest is for formats. */

typedef struct {
    lw_write_entry entry;
    int64_t rows, columns, element_size, rows_done;
    int64_t start, data_start; /* in the file: of what belongs to the array, and of its elements */
    uint32_t crc;
    lw_cells block; /* the rows to write, during `append` */
} lw_write_slot;

/* A binary format has no `append`: `begin` sets each slot's `data_start`, and the elements are put
 * there in C order, little-endian. `end` may be NULL too. */
typedef struct {
    const char *extension;
    lw_status (*begin)(lw_writer *writer, lw_error *err);
    lw_status (*append)(lw_writer *writer, lw_error *err);
    lw_status (*end)(lw_writer *writer, lw_error *err);
    bool one_array, checksummed, has_bfloat16;
    char separator;
} lw_write_format;

struct lw_writer {
    const lw_write_format *format;
    lw_output output;
    lw_write_slot *slots;
    int64_t count, position; /* of the slots, and in the file */
    lw_text text;            /* a header or a line, until it is flushed */
    const json_t *metadata;
    lw_pool pool;
};

static inline int64_t lw_write_slot_size(const lw_write_slot *slot) {
    return slot->rows * slot->columns * slot->element_size;
}

/* Appends `size` bytes to `text`, the lowest first. */
void lw_writer_add_integer(lw_writer *writer, uint64_t value, int size);

/* Writes `text` at `position`, and empties it. */
lw_status lw_writer_flush(lw_writer *writer, int64_t position, lw_error *err);

/* As lw_writer_open and lw_write_layers, whatever the extension. `metadata` may be NULL. */
lw_status lw_writer_open_as(const lw_write_format *format, const char *path,
                            const lw_write_entry *entries, int64_t count, const json_t *metadata,
                            lw_writer **writer, lw_error *err);
lw_status lw_write_layers_as(const lw_write_format *format, const char *path,
                             const lw_layers *layers, const json_t *metadata, lw_error *err);

#endif
