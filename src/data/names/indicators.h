/* Categories as indicator columns: what fitting and applying a schema share. */
#ifndef LW_DATA_NAMES_INDICATORS_H
#define LW_DATA_NAMES_INDICATORS_H

#include "data/names/schema.h"

/* The cells of a category in every stored row, with "" for an empty one. */
typedef struct {
    const char **cells;
    const lw_frame_column *column; /* NULL if they were read as numbers */
} lw_category_cells;

/* Offered, and not among the array's numbers. */
static inline bool lw_is_text_feature(const lw_frame_column *column) {
    return column->offered && !(column->role == LW_COLUMN_ID && column->numeric);
}

/* A note on a table begins with its file. */
static inline void lw_note_begin_with_file(const lw_array *array, lw_notes *notes) {
    if (array->file) lw_text_format(&notes->text, "%s: ", array->file);
}

/* A copy of the list in `pool`, with "" for NULL. */
const char **lw_category_spell(lw_names names, lw_pool *pool);

/* Replaces the hold on `*array`, which has the schema's columns of numbers, by one on all features.
 * `sources` has the cells of each category. Afterwards nothing in the frame is offered, and no
 * feature is a key. */
lw_status lw_schema_encode(const lw_schema *schema, const lw_category_cells *sources,
                           lw_array **array, lw_notes *notes, lw_error *err);

#endif
