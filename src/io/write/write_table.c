/* Writing CSV and TSV: the arrays side by side, under one header. Quotes follow RFC 4180. */
#include <inttypes.h>

#include "base/error.h"
#include "io/write/csv_field.h"
#include "io/write/writer.h"

/* Every field is followed by a separator, and the last one's becomes the end of the line. */
static lw_status put_line(lw_writer *writer, lw_error *err) {
    lw_text *line = &writer->text;
    /* A row whose only cell is empty would be an empty line, which readers pass over. */
    if (line->length == 1) {
        line->length = 0;
        lw_text_append(line, "\"\"\n", 3);
    }
    if (line->length) line->data[line->length - 1] = '\n';
    return lw_writer_flush(writer, writer->position, err);
}

static void add_heading(const lw_write_slot *slot, int64_t column, lw_text *line) {
    const char *given = slot->entry.column_names ? slot->entry.column_names[column] : NULL;
    LW_LOCAL_TEXT(name);
    lw_text_format(&name, "%s", given ? given : slot->entry.name);
    if (!given && slot->columns > 1) lw_text_format(&name, "_%" PRId64, column + 1);
    lw_csv_text(line, name.data);
    line->failed |= name.failed;
}

static lw_status write_header(lw_writer *writer, lw_error *err) {
    for (const lw_write_slot *slot = writer->slots; slot < writer->slots + writer->count; slot++) {
        for (int64_t j = 0; j < slot->columns; j++) {
            add_heading(slot, j, &writer->text);
            lw_text_append(&writer->text, &writer->format->separator, 1);
        }
    }
    return put_line(writer, err);
}

static void add_fields(const lw_write_slot *slot, int64_t row, char separator, lw_text *line) {
    const lw_cells *cells = &slot->block;
    for (int64_t j = 0; j < slot->columns; j++) {
        if (cells->array->type == LW_TEXT)
            lw_csv_text(line, lw_cells_text(cells, row, j));
        else if (slot->entry.type == LW_FLOAT32)
            lw_number_format(line, (float)lw_cells_number(cells, row, j), true);
        else
            lw_cells_format(cells, row, j, line);
        lw_text_append(line, &separator, 1);
    }
}

static lw_status write_rows(lw_writer *writer, lw_error *err) {
    int64_t rows = writer->count ? writer->slots[0].block.array->rows : 0;
    for (int64_t i = 1; i < writer->count; i++)
        if (writer->slots[i].block.array->rows != rows)
            return lw_fail_in(err, LW_ERR_ARGUMENT, writer->output.path,
                              "arrays of different lengths make no table; end the name in .npz");
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t i = 0; i < writer->count; i++)
            add_fields(&writer->slots[i], row, writer->format->separator, &writer->text);
        LW_TRY(put_line(writer, err));
    }
    return LW_OK;
}

const lw_write_format lw_write_csv = {".csv", write_header, write_rows, .separator = ','};
const lw_write_format lw_write_tsv = {".tsv", write_header, write_rows, .separator = '\t'};
