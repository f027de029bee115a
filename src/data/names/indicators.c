#include "data/names/indicators.h"

#include <inttypes.h>

#include "base/error.h"
#include "data/names/classes.h"

const char **lw_category_spell(lw_names names, lw_pool *pool) {
    const char **cells = LW_NEW(pool, const char *, names.count);
    for (int64_t i = 0; cells && i < names.count; i++)
        cells[i] = names.items[i] ? names.items[i] : "";
    return cells;
}

/* Sets each stored row's indicators, and notes the levels in use that training never saw. */
static lw_status indicate(const lw_category *category, const char **cells, const lw_array *array,
                          lw_matrix out, lw_notes *notes, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t *levels = lw_classes_find((lw_names){cells, out.rows}, category->levels, &pool),
            count = 0;
    if (!levels) return lw_fail_memory(err);
    for (int64_t i = 0; i < out.rows; i++) {
        double *row = lw_matrix_row(out, i);
        if (levels[i] >= 0)
            row[levels[i]] = 1;
        else
            memcpy(row, category->shares, out.columns * sizeof *row);
    }
    const char **unseen = LW_NEW(&pool, const char *, array->rows);
    for (int64_t i = 0; unseen && i < array->rows; i++)
        if (levels[lw_array_stored_row(array, i)] < 0)
            unseen[count++] = cells[lw_array_stored_row(array, i)];
    lw_classes names = lw_classes_of_names((lw_names){unseen, count}, &pool);
    if (pool.failed) return lw_fail_memory(err);
    if (count == 0) return LW_OK;
    lw_note_begin_with_file(array, notes);
    lw_note(notes,
            "in %" PRId64 " rows '%s' has a value that training never saw (%s), which counts as "
            "the average of the others",
            count, category->name,
            lw_names_listing((lw_names){names.names, names.count}, NULL).text);
    return LW_OK;
}

/* The array with all its stored rows and columns. It borrows, and is not to be freed. */
static lw_array unselected(const lw_array *array) {
    lw_array all = *array;
    all.row_map = all.column_map = NULL;
    all.rows = array->shape[0];
    all.columns = array->axes > 1 ? array->shape[1] : 1;
    return all;
}

/* Appends the indicators to a copy of all that is stored, so that rows and columns keep the numbers
 * by which messages call them. */
static lw_status append_indicators(const lw_schema *schema, const lw_category_cells *sources,
                                   lw_array **array, lw_notes *notes, lw_error *err) {
    const lw_array *numbers = *array;
    lw_array all = unselected(numbers);
    int64_t added = lw_schema_width(schema) - schema->count, width = all.columns + added;
    LW_TRY(lw_memory_check(8.0 * (double)all.rows * (double)width, "encoding the categories",
                           "leave those with many values out with --ignore", err));
    LW_LOCAL_ARRAY(wide);
    LW_LOCAL_CELLS(cells);
    void *data;
    LW_TRY(lw_array_create(LW_FLOAT64, 2, (int64_t[]){all.rows, width}, &wide, &data, err));
    LW_TRY(lw_cells_open(&cells, &all, err));
    lw_matrix values = lw_matrix_over(data, LW_FLOAT64, all.rows, width);
    lw_cells_read(&cells, 0, 0, lw_matrix_block(values, 0, 0, all.rows, all.columns));

    const char **names = LW_NEW(&wide->pool, const char *, width);
    int64_t *columns = LW_NEW(&wide->pool, int64_t, numbers->columns + added), at = all.columns;
    if (!names || !columns) return lw_fail_memory(err);
    for (int64_t j = 0; numbers->column_names && j < at; j++) names[j] = numbers->column_names[j];
    for (int64_t j = 0; j < numbers->columns; j++) columns[j] = lw_array_stored_column(numbers, j);
    for (int64_t j = 0; j < added; j++) columns[numbers->columns + j] = at + j;
    for (int64_t k = 0; k < schema->category_count; k++) {
        const lw_category *category = &schema->categories[k];
        LW_TRY(indicate(category, sources[k].cells, numbers,
                        lw_matrix_block(values, 0, at, all.rows, category->levels.count), notes,
                        err));
        for (int64_t j = 0; j < category->levels.count; j++)
            names[at++] =
                lw_pool_format(&wide->pool, "%s=%s", category->name, category->levels.items[j]);
    }
    if (wide->pool.failed) return lw_fail_memory(err);
    wide->rows = numbers->rows;
    wide->row_map = numbers->row_map;
    wide->columns = numbers->columns + added;
    wide->column_map = columns;
    wide->column_names = numbers->column_names ? names : NULL;
    wide->file = numbers->file;
    wide->key = numbers->key;
    wide->lines = numbers->lines;
    wide->frame = numbers->frame;
    wide->parent = *array;
    *array = lw_array_hold(wide);
    return LW_OK;
}

lw_status lw_schema_encode(const lw_schema *schema, const lw_category_cells *sources,
                           lw_array **array, lw_notes *notes, lw_error *err) {
    const lw_frame *before = (*array)->frame;
    if (schema->category_count) LW_TRY(append_indicators(schema, sources, array, notes, err));
    if (!before) return LW_OK;
    lw_frame *frame;
    LW_TRY(lw_frame_attach(array, before, &frame, err));
    for (lw_frame_column *c = frame->columns; c < frame->columns + frame->count; c++) {
        for (int64_t j = 0; c->key && c->offered && c->place >= 0 && j < (*array)->columns; j++)
            c->key = lw_array_stored_column(*array, j) != c->place;
        c->offered = false;
    }
    for (int64_t k = 0; k < schema->category_count; k++)
        if (sources[k].column) frame->columns[sources[k].column - before->columns].key = false;
    return LW_OK;
}
