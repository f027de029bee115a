#include "io/write/writer.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/error.h"
#include "data/names/columns.h"
#include "data/text/string_array.h"

enum { BLOCK_BYTES = 1 << 20 };

static lw_status put(lw_writer *writer, int64_t position, const void *data, int64_t size,
                     lw_error *err) {
    FILE *stream = writer->output.stream;
    if ((position != writer->position && fseeko(stream, position, SEEK_SET) != 0) ||
        (size && (int64_t)fwrite(data, 1, size, stream) != size))
        return lw_fail_system(err, writer->output.path, "write the file");
    writer->position = position + size;
    return LW_OK;
}

lw_status lw_writer_flush(lw_writer *writer, int64_t position, lw_error *err) {
    int64_t length = writer->text.length;
    writer->text.length = 0;
    return writer->text.failed ? lw_fail_memory(err)
                               : put(writer, position, writer->text.data, length, err);
}

void lw_writer_add_integer(lw_writer *writer, uint64_t value, int size) {
    for (int i = 0; i < size; i++, value >>= 8)
        lw_text_append(&writer->text, &(char){(char)value}, 1);
}

static lw_status fill_slot(const lw_write_entry *entry, const lw_write_format *format,
                           lw_write_slot *slot, lw_error *err) {
    lw_array *shaped;
    LW_TRY(lw_array_describe(entry->type, entry->axes, entry->shape, &shaped, err));
    *slot = (lw_write_slot){*entry, shaped->rows, shaped->columns};
    lw_array_free(shaped);
    if (entry->type == LW_BFLOAT16 && !format->has_bfloat16)
        slot->entry.type = LW_FLOAT32; /* NumPy has no bfloat16 */
    slot->element_size = entry->type == LW_TEXT ? 4 * LW_MAX(entry->longest_text, 1)
                                                : lw_type_size(slot->entry.type);
    return LW_OK;
}

lw_status lw_writer_open_as(const lw_write_format *format, const char *path,
                            const lw_write_entry *entries, int64_t count, const json_t *metadata,
                            lw_writer **writer, lw_error *err) {
    lw_writer *made = calloc(1, sizeof *made);
    if (!made) return lw_fail_memory(err);
    *made = (lw_writer){.format = format, .count = count, .metadata = metadata};
    made->slots = LW_NEW(&made->pool, lw_write_slot, count);
    const char *kept = lw_pool_format(&made->pool, "%s", path);
    lw_status status = made->pool.failed ? lw_fail_memory(err) : LW_OK;
    for (int64_t i = 0; status == LW_OK && i < count; i++)
        status = fill_slot(&entries[i], format, &made->slots[i], err);
    if (status == LW_OK) status = lw_output_open(&made->output, kept, err);
    if (status == LW_OK) status = format->begin(made, err);
    if (status == LW_OK)
        *writer = made;
    else
        lw_writer_close(made, status, err);
    return status;
}

static void encode_rows(const lw_write_slot *slot, const lw_cells *cells, int64_t first,
                        int64_t count, char *out) {
    lw_type type = slot->entry.type;
    if (type == LW_TEXT) {
        for (int64_t i = 0; i < count * slot->columns; i++)
            lw_utf32_encode(lw_cells_text(cells, first + i / slot->columns, i % slot->columns),
                            out + i * slot->element_size, slot->element_size / 4);
    } else if (type == cells->array->type) {
        lw_cells_copy(cells, first, count, out);
    } else {
        lw_cells_read(cells, first, 0, lw_matrix_over(out, type, count, slot->columns));
    }
}

static lw_status put_rows(lw_writer *writer, lw_write_slot *slot, const lw_cells *cells,
                          lw_error *err) {
    int64_t rows = cells->array->rows, row_size = slot->columns * slot->element_size;
    if (row_size == 0) return LW_OK;
    int64_t step = LW_MIN(LW_MAX(BLOCK_BYTES / row_size, 1), rows);
    LW_LOCAL_POOL(pool);
    char *buffer = lw_pool_raw(&pool, step, row_size);
    if (!buffer) return lw_fail_memory(err);
    for (int64_t first = 0; first < rows; first += step) {
        int64_t count = LW_MIN(step, rows - first), size = count * row_size;
        encode_rows(slot, cells, first, count, buffer);
        if (writer->format->checksummed) slot->crc = crc32_z(slot->crc, (Bytef *)buffer, size);
        LW_TRY(put(writer, slot->data_start + (slot->rows_done + first) * row_size, buffer, size,
                   err));
    }
    return LW_OK;
}

static lw_status check_block(const lw_write_slot *slot, const lw_array *block, lw_error *err) {
    lw_type type = slot->entry.type;
    bool converts = (type == LW_FLOAT32 || type == LW_FLOAT64) && block->type != LW_TEXT;
    if ((converts || block->type == type) && block->columns == slot->columns &&
        block->rows <= slot->rows - slot->rows_done)
        return LW_OK;
    return lw_fail(err, LW_ERR_ARGUMENT, "a block does not suit the type or shape of '%s'",
                   slot->entry.name);
}

/* A binary format is done with each block at once, so only one is unpacked at a time. */
static lw_status open_block(lw_writer *writer, lw_write_slot *slot, const lw_array *block,
                            lw_error *err) {
    LW_TRY(check_block(slot, block, err));
    LW_TRY(lw_cells_open(&slot->block, block, err));
    lw_status status = writer->format->append ? LW_OK : put_rows(writer, slot, &slot->block, err);
    if (!writer->format->append) lw_cells_close(&slot->block);
    slot->rows_done += block->rows;
    return status;
}

lw_status lw_writer_append_arrays(lw_writer *writer, const lw_array *const *blocks, lw_error *err) {
    lw_status status = LW_OK;
    for (int64_t i = 0; status == LW_OK && i < writer->count; i++)
        status = open_block(writer, &writer->slots[i], blocks[i], err);
    if (status == LW_OK && writer->format->append) status = writer->format->append(writer, err);
    for (int64_t i = 0; i < writer->count; i++) lw_cells_close(&writer->slots[i].block);
    return status;
}

lw_status lw_writer_append_after(lw_writer *writer, const lw_array *first, const lw_matrix *blocks,
                                 lw_error *err) {
    lw_array **arrays = calloc(writer->count + 1, sizeof *arrays);
    lw_status status = arrays ? LW_OK : lw_fail_memory(err);
    if (arrays) arrays[0] = lw_array_hold(first);
    for (int64_t i = first != NULL; status == LW_OK && i < writer->count; i++) {
        lw_matrix m = blocks[i - (first != NULL)];
        int64_t size = lw_matrix_element_size(m);
        status = lw_array_wrap(m.data, m.type, 2, (int64_t[]){m.rows, m.columns},
                               (int64_t[]){m.stride * size, size}, &arrays[i], err);
    }
    if (status == LW_OK)
        status = lw_writer_append_arrays(writer, (const lw_array *const *)arrays, err);
    for (int64_t i = 0; arrays && i < writer->count; i++) lw_array_free(arrays[i]);
    free(arrays);
    return status;
}

lw_status lw_writer_close(lw_writer *writer, lw_status status, lw_error *err) {
    if (!writer) return status;
    for (int64_t i = 0; status == LW_OK && i < writer->count; i++)
        if (writer->slots[i].rows_done != writer->slots[i].rows)
            status = lw_fail(err, LW_ERR_ARGUMENT, "not every row of '%s' was written",
                             writer->slots[i].entry.name);
    if (status == LW_OK && writer->format->end) status = writer->format->end(writer, err);
    status = lw_output_close(&writer->output, status, err);
    lw_pool_free(&writer->pool);
    free(writer->text.data);
    free(writer);
    return status;
}

lw_status lw_write_entry_of(const lw_layer *layer, lw_pool *pool, lw_write_entry *entry,
                            lw_error *err) {
    const lw_array *array = layer->array;
    *entry = (lw_write_entry){layer->name, array->type};
    entry->axes = lw_array_shape(array, entry->shape);
    if (array->column_names) entry->column_names = lw_column_names(array, pool).items;
    if (pool->failed) return lw_fail_memory(err);
    if (array->type != LW_TEXT) return LW_OK;
    LW_LOCAL_CELLS(cells);
    LW_TRY(lw_cells_open(&cells, array, err));
    for (int64_t i = 0; i < array->rows * array->columns; i++) {
        const char *text = lw_cells_text(&cells, i / array->columns, i % array->columns);
        if (text) entry->longest_text = LW_MAX(entry->longest_text, (int64_t)strlen(text));
    }
    return LW_OK;
}

lw_status lw_write_layers_as(const lw_write_format *format, const char *path,
                             const lw_layers *layers, const json_t *metadata, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_writer *writer = NULL;
    lw_write_entry *entries = LW_NEW(&pool, lw_write_entry, layers->count);
    const lw_array **arrays = LW_NEW(&pool, const lw_array *, layers->count);
    if (pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < layers->count; i++) {
        arrays[i] = layers->items[i].array;
        LW_TRY(lw_write_entry_of(&layers->items[i], &pool, &entries[i], err));
    }
    LW_TRY(lw_writer_open_as(format, path, entries, layers->count, metadata, &writer, err));
    return lw_writer_close(writer, lw_writer_append_arrays(writer, arrays, err), err);
}
