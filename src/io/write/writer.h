/* What io/write/write.c shares with the formats that it writes. */
#ifndef LW_IO_WRITE_WRITER_H
#define LW_IO_WRITE_WRITER_H

#include "data/cells.h"
#include "io/write/output.h"
#include "io/write/write.h"

typedef struct {
    lw_write_entry entry;
    int64_t rows, columns, element_size, rows_done;
    int64_t start, data_start; /* in the file: of what belongs to the array, and of its elements */
    uint32_t crc;
} lw_write_slot;

typedef struct {
    bool one_array, checksummed;
    char
        separator; /* 0 for a binary format, whose elements io/write/write.c puts at `data_start` */
    lw_status (*begin)(lw_writer *writer, lw_error *err);
    lw_status (*end)(lw_writer *writer, lw_error *err); /* may be NULL */
} lw_write_format;

struct lw_writer {
    const lw_write_format *format;
    lw_output output;
    lw_write_slot *slots;
    int64_t count, position;
    const json_t *metadata;
    lw_pool pool;
};

extern const lw_write_format lw_write_npy, lw_write_npz, lw_write_safetensors, lw_write_csv,
    lw_write_tsv;

static inline int64_t lw_write_slot_size(const lw_write_slot *slot) {
    return slot->rows * slot->columns * slot->element_size;
}

lw_status lw_writer_put(lw_writer *writer, int64_t position, const void *data, int64_t size,
                        lw_error *err);

/* Appends a line for each row of the blocks. */
lw_status lw_write_table_rows(lw_writer *writer, const lw_cells *blocks, lw_error *err);

lw_status lw_write_layers_as(const lw_write_format *format, const char *path,
                             const lw_layers *layers, const json_t *metadata, lw_error *err);

#endif
