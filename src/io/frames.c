/* Finding the ids and the columns of text in a file, and giving them to the arrays read from it. */
#include "data/names/columns.h"
#include "data/names/headings.h"
#include "data/names/join.h"
#include "data/rows/axis.h"
#include "io/reader.h"

static lw_status begin_frame(const lw_reader *reader, lw_input_file *source, int64_t rows,
                             int64_t most, lw_error *err) {
    if (source->frame) lw_array_free(source->frame->owner);
    source->frame = NULL;
    LW_TRY(lw_frame_create(rows, most, &source->frame, err));
    source->frame->declared = reader->id.count > 0;
    source->frame->drop_unmatched = reader->settings.drop_unmatched;
    return LW_OK;
}

/* With --id, only the column that it names pairs rows; `declared` is its position, or -1. */
static void restrict_keys(lw_reader *reader, lw_frame *frame, int64_t declared) {
    reader->has_declared_ids |= declared >= 0;
    for (int64_t k = 0; (reader->id.count || reader->no_ids) && k < frame->count; k++)
        frame->columns[k].key = k == declared;
    if (declared >= 0) frame->columns[declared].index = false;
}

/* Text tables */

static lw_status find_declared(lw_reader *reader, const lw_array *values, int64_t *column,
                               lw_error *err) {
    bool *marks = LW_NEW(&reader->pool, bool, values->columns);
    if (!marks) return lw_fail_memory(err);
    *column = -1;
    for (int64_t i = 0; *column < 0 && i < reader->id.count; i++) {
        int64_t count = lw_columns_mark(values, reader->id.items[i], marks);
        if (count > 1)
            return lw_fail_in(err, LW_ERR_DATA, values->file, "--id '%.100s' means several columns",
                              reader->id.items[i]);
        for (int64_t j = 0; count && j < values->columns; j++) *column = marks[j] ? j : *column;
    }
    return LW_OK;
}

static lw_status build_table_frame(lw_reader *reader, lw_input_file *source, lw_error *err) {
    LW_LOCAL_POOL(pool);
    LW_LOCAL_CELLS(numbers);
    LW_LOCAL_ARRAY(text);
    LW_LOCAL_CELLS(cells);
    const lw_text_table *table = &source->table;
    const lw_array *values = table->values;
    int64_t *listed = LW_NEW(&pool, int64_t, values->columns), count = 0, declared, key = -1;
    bool *categories = LW_NEW(&pool, bool, values->columns),
         *among_numbers = LW_NEW(&pool, bool, values->columns);
    if (pool.failed) return lw_fail_memory(err);
    LW_TRY(find_declared(reader, values, &declared, err));
    LW_TRY(lw_cells_open(&numbers, values, err));
    for (int64_t i = 0; i < reader->categories.count; i++)
        reader->categories.used[i] |=
            lw_columns_mark(values, reader->categories.items[i], categories) > 0;
    lw_match known = {0};
    if (!lw_match_names(lw_column_names(values, &pool), reader->known_categories,
                        (lw_name_rule){.any_case = true}, &pool, &known))
        return lw_fail_memory(err);
    for (int64_t j = 0; j < values->columns; j++) {
        categories[j] |= known.partner[j] >= 0 && *values->column_names[j];
        if (lw_table_is_blank(table, j)) continue;
        bool other = j == declared || categories[j] || (j == 0 && table->has_index) ||
                     lw_table_holds_words(table, j) || table->columns[j].gaps == table->rows;
        among_numbers[j] = !other && !reader->no_ids && table->columns[j].texts == 0 &&
                           lw_numbers_may_be_ids(&numbers, j, lw_column_name(values, j), &pool);
        if (other || among_numbers[j]) listed[count++] = j;
    }
    if (pool.failed) return lw_fail_memory(err);
    LW_TRY(begin_frame(reader, source, table->rows, count, err));
    if (count == 0) return LW_OK;
    LW_TRY(lw_text_table_strings(table, listed, count, &text, err));
    LW_TRY(lw_cells_open(&cells, text, err));
    for (int64_t k = 0; k < count; k++) {
        int64_t j = listed[k];
        lw_frame_column column = {lw_column_name(values, j), j,
                                  .index = j == 0 && table->has_index};
        column.role = j == declared || column.index ? LW_COLUMN_ID
                      : categories[j]               ? LW_COLUMN_CATEGORY
                                                    : LW_COLUMN_GUESS;
        column.index &= !table->layout.index_name.at;
        if (j == declared) key = source->frame->count;
        LW_TRY(lw_frame_add(source->frame, column, &cells, k, among_numbers[j], err));
    }
    restrict_keys(reader, source->frame, key);
    return LW_OK;
}

lw_status lw_frames_of_table(lw_reader *reader, lw_input_file *source, lw_error *err) {
    LW_TRY(lw_reader_parse(reader, source, err));
    return source->frame ? LW_OK : build_table_frame(reader, source, err);
}

/* Files of arrays */

static bool is_vector(const lw_array *array) {
    return array->axes > 0 && array->rows * array->columns > 1 &&
           (array->rows == 1 || array->columns == 1);
}

/* "y" names the id array "trials/y" too. */
bool lw_names_id_entry(const char *term, const char *name) {
    size_t length = strlen(name), tail = strlen(term);
    return lw_key_equals(term, name) || (length > tail && strchr("./", name[length - tail - 1]) &&
                                         strcmp(name + length - tail, term) == 0);
}

lw_status lw_entry_holds_ids(const lw_reader *reader, const lw_layer *entry, bool *ids,
                             lw_error *err) {
    lw_heading_kind kind = lw_heading_kind_of(entry->name);
    *ids = !reader->no_ids && is_vector(entry->array) &&
           (kind == LW_HEADING_ID || kind == LW_HEADING_MAYBE_ID);
    if (!*ids || entry->array->type == LW_TEXT) return LW_OK;
    LW_LOCAL_POOL(pool);
    LW_LOCAL_ARRAY(column);
    LW_LOCAL_CELLS(cells);
    column = lw_array_hold(entry->array);
    LW_TRY(lw_axis_orient_labels(&column, column->rows * column->columns, err));
    LW_TRY(lw_cells_open(&cells, column, err));
    *ids = lw_numbers_may_be_ids(&cells, 0, "id", &pool);
    return LW_OK;
}

/* The declared entry alone; or else those with the name of ids, and then other lists of text. */
static lw_status list_id_entries(const lw_reader *reader, lw_input_file *source, lw_error *err) {
    if (!(source->id_entries = lw_layers_create())) return lw_fail_memory(err);
    if (source->contents.key) {
        /* What lies outside the key that was asked for may be faulty without harm. */
        lw_status status =
            lw_contents_read(source->format, source->bytes, NULL, &source->contents, err);
        if (status != LW_OK) return status == LW_ERR_MEMORY || reader->id.count ? status : LW_OK;
    }
    const lw_layers *arrays = source->contents.arrays;
    lw_layers *found = source->id_entries;
    for (int64_t pass = 0; pass < (reader->id.count ? reader->id.count : 2); pass++) {
        for (int64_t i = 0; i < arrays->count; i++) {
            const lw_layer *entry = &arrays->items[i];
            bool wanted = false;
            if (found->count == (reader->id.count ? 1 : LW_MOST_ID_ENTRIES)) return LW_OK;
            if (reader->id.count)
                wanted = lw_names_id_entry(reader->id.items[pass], entry->name);
            else if (pass == 0)
                LW_TRY(lw_entry_holds_ids(reader, entry, &wanted, err));
            else
                wanted = *entry->name && entry->array->type == LW_TEXT && is_vector(entry->array) &&
                         lw_layers_find(found, entry->name) < 0;
            if (wanted) LW_TRY(lw_layers_add(found, entry->name, entry->array, err));
        }
    }
    return LW_OK;
}

static bool shares_folder(const char *name, const char *key) {
    const char *slash = strrchr(name, '/');
    return slash && strncmp(name, key, slash + 1 - name) == 0;
}

/* A bit for each entry that may name the array's rows. "test_ids" are not those of "train_x", nor
 * is "day2/id" that of "day1/x", and the names of features are no ids. */
static unsigned choose_entries(const lw_reader *reader, const lw_layers *entries,
                               const lw_array *array) {
    static const char *const parts[] = {"train", "test", "val"}, *const others[] = {
                                                                     "var",   "feature", "column",
                                                                     "class", "layer",   "channel",
                                                                     "unit",  "gene"};
    const char *key = array->key ? array->key : "";
    unsigned chosen = 0, near = 0;
    for (int64_t i = 0; i < entries->count; i++) {
        const lw_layer *entry = &entries->items[i];
        int64_t length = entry->array->rows * entry->array->columns;
        bool fits = length == array->rows || (array->rows == 1 && length == array->columns);
        for (int k = 0; !reader->id.count && k < LW_COUNT(parts); k++)
            fits &= !strstr(entry->name, parts[k]) || strstr(key, parts[k]);
        for (int k = 0; !reader->id.count && k < LW_COUNT(others); k++)
            fits &= strncmp(entry->name, others[k], strlen(others[k])) != 0;
        chosen |= (unsigned)fits << i;
        near |= (unsigned)(fits && shares_folder(entry->name, key)) << i;
    }
    return near ? near : chosen;
}

static lw_status build_entry_frame(lw_reader *reader, lw_input_file *source, unsigned chosen,
                                   lw_error *err) {
    const lw_layers *entries = source->id_entries;
    const lw_array *first = entries->items[__builtin_ctz(chosen)].array;
    int64_t rows = first->rows * first->columns;
    LW_TRY(begin_frame(reader, source, rows, entries->count, err));
    source->frame_entries = chosen;
    for (int64_t i = 0; i < entries->count; i++) {
        LW_LOCAL_ARRAY(ids);
        LW_LOCAL_CELLS(cells);
        ids = lw_array_hold(entries->items[i].array);
        if (!(chosen >> i & 1) || ids->rows * ids->columns != rows) continue;
        LW_TRY(lw_axis_orient_labels(&ids, rows, err));
        if (ids->rows != rows) continue;
        LW_TRY(lw_cells_open(&cells, ids, err));
        lw_frame_column column = {entries->items[i].name, -1,
                                  reader->id.count ? LW_COLUMN_ID : LW_COLUMN_GUESS};
        LW_TRY(lw_frame_add(source->frame, column, &cells, 0, false, err));
    }
    restrict_keys(reader, source->frame, reader->id.count && source->frame->count ? 0 : -1);
    return LW_OK;
}

static lw_status name_entry_rows(lw_reader *reader, lw_read_item *item, bool beside,
                                 lw_error *err) {
    lw_input_file *source = item->source;
    if (!item->array || !source->format || reader->no_ids) return LW_OK;
    if (!source->id_entries) LW_TRY(list_id_entries(reader, source, err));
    unsigned chosen = choose_entries(reader, source->id_entries, item->array);
    if (!chosen) return LW_OK;
    if (chosen != source->frame_entries) LW_TRY(build_entry_frame(reader, source, chosen, err));
    if (beside) LW_TRY(lw_axis_orient_labels(&item->array, source->frame->rows, err));
    if (item->array->row_map || item->array->rows != source->frame->rows) return LW_OK;
    return lw_frame_attach(&item->array, source->frame, NULL, err);
}

lw_status lw_frames_join(lw_reader *reader, lw_error *err) {
    lw_join_member *members =
        LW_NEW(&reader->pool, lw_join_member, reader->layer_count + reader->beside_count);
    if (!members) return lw_fail_memory(err);
    int64_t count = 0;
    for (int64_t i = 0; i < reader->layer_count + reader->beside_count; i++) {
        lw_read_item *item =
            i < reader->layer_count ? &reader->layers[i] : &reader->beside[i - reader->layer_count];
        LW_TRY(name_entry_rows(reader, item, i >= reader->layer_count, err));
        if (item->array && !item->apart) members[count++] = (lw_join_member){&item->array, ""};
    }
    if (reader->layer_count == 0) return LW_OK;
    if (reader->id.count && !reader->has_declared_ids)
        return lw_fail(err, LW_ERR_DATA, "--id: no file has a column or an array '%.100s'",
                       reader->settings.id);
    /* Unasked, the join is left to the job, which knows what goes together. */
    if (!reader->id.count && !reader->settings.drop_unmatched) return LW_OK;
    return lw_rows_join(members, count, NULL, NULL, &reader->notes, err);
}
