/* Writing CSV and TSV: the arrays side by side, under one header. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "data/cells.h"
#include "io/write/csv_field.h"
#include "io/write/writer.h"

/* Every field is followed by a separator, and the last one's becomes the end of the line. */
static lw_status put_line(lw_writer *writer, lw_text *line, lw_error *err) {
    /* A row whose only cell is empty would be an empty line, which readers pass over. */
    if (line->length == 1) {
        line->length = 0;
        lw_text_append(line, "\"\"\n", 3);
    }
    if (line->failed) return lw_fail_memory(err);
    int64_t length = line->length;
    if (length) line->data[length - 1] = '\n';
    line->length = 0;
    return lw_writer_put(writer, writer->position, line->data, length, err);
}

static void add_heading(const lw_write_slot *slot, int64_t column, lw_text *line) {
    const char *given = slot->entry.column_names ? slot->entry.column_names[column] : NULL;
    lw_text name = {0};
    lw_text_format(&name, "%s", given ? given : slot->entry.name);
    if (!given && slot->columns > 1) lw_text_format(&name, "_%" PRId64, column + 1);
    lw_csv_text(line, name.data);
    line->failed |= name.failed;
    free(name.data);
}

static lw_status write_header(lw_writer *writer, lw_error *err) {
    lw_text line = {0};
    for (const lw_write_slot *slot = writer->slots; slot < writer->slots + writer->count; slot++) {
        for (int64_t j = 0; j < slot->columns; j++) {
            add_heading(slot, j, &line);
            lw_text_append(&line, &writer->format->separator, 1);
        }
    }
    lw_status status = put_line(writer, &line, err);
    free(line.data);
    return status;
}

static void add_fields(const lw_cells *cells, int64_t row, bool single, char separator,
                       lw_text *line) {
    for (int64_t j = 0; j < cells->array->columns; j++) {
        if (cells->array->type == LW_TEXT)
            lw_csv_text(line, lw_cells_text(cells, row, j));
        else if (single)
            lw_number_format(line, (float)lw_cells_number(cells, row, j), true);
        else
            lw_cells_format(cells, row, j, line);
        lw_text_append(line, &separator, 1);
    }
}

lw_status lw_write_table_rows(lw_writer *writer, const lw_cells *blocks, lw_error *err) {
    int64_t rows = writer->count ? blocks[0].array->rows : 0;
    for (int64_t i = 1; i < writer->count; i++)
        if (blocks[i].array->rows != rows)
            return lw_fail_in(err, LW_ERR_ARGUMENT, writer->output.path,
                              "arrays of different lengths make no table; end the name in .npz");
    lw_text line = {0};
    lw_status status = LW_OK;
    for (int64_t row = 0; status == LW_OK && row < rows; row++) {
        for (int64_t i = 0; i < writer->count; i++)
            add_fields(&blocks[i], row, writer->slots[i].entry.type == LW_FLOAT32,
                       writer->format->separator, &line);
        status = put_line(writer, &line, err);
    }
    free(line.data);
    return status;
}

const lw_write_format lw_write_csv = {.separator = ',', .begin = write_header};
const lw_write_format lw_write_tsv = {.separator = '\t', .begin = write_header};
