/* Joining the rows of files by id. One file leads: the one whose ids repeat, as trials do, or else
 * the first. Each of its rows gets the row with the same id from every other file. */
#include <inttypes.h>
#include <math.h>

#include "data/rows/axis.h"
#include "data/text/string_array.h"
#include "io/reader.h"

static const lw_name_rule AS_IDS = {lw_id_key};

typedef struct {
    lw_input_file *source;
    const char *file;
    lw_names ids;
    const char *repeated; /* an id that comes twice */
    int64_t *rows;        /* for each row of the leader; -1 where it has no partner */
} id_list;

typedef struct {
    id_list *lists, *leader;
    int64_t count, rows; /* `rows` of the leader's are kept */
} id_join;

/* The layers, and then the arrays beside them. NULL for one that is not joined. */
static lw_read_item *joined_item(const lw_reader *reader, int64_t index) {
    lw_read_item *item = index < reader->layer_count ? &reader->layers[index]
                                                     : &reader->beside[index - reader->layer_count];
    return item->array && !item->apart ? item : NULL;
}

static lw_status spell_ids(const lw_array *ids, lw_array **text, lw_error *err) {
    LW_LOCAL_CELLS(cells);
    lw_strings strings = {0};
    int64_t count = ids->rows * ids->columns;
    LW_TRY(lw_cells_open(&cells, ids, err));
    for (int64_t i = 0; i < count; i++) {
        int64_t row = i / ids->columns, column = i % ids->columns;
        if (!isnan(lw_cells_number(&cells, row, column)))
            lw_cells_format(&cells, row, column, &strings.all);
        lw_span id = lw_span_of(ids->type == LW_TEXT ? lw_cells_text(&cells, row, column) : NULL);
        lw_strings_add(&strings, id.text, id.length);
    }
    return lw_strings_finish(&strings, 1, &count, text, err);
}

static lw_status add_ids(lw_reader *reader, lw_input_file *source, id_join *join, lw_error *err) {
    source->ids_sought = true;
    LW_TRY((source->format ? lw_entries_find_ids : lw_columns_find_ids)(reader, source, err));
    if (!source->ids) return LW_OK;
    LW_TRY(spell_ids(source->ids, &source->id_text, err));
    lw_names ids = {source->id_text->data, source->id_text->rows};
    lw_match self = {0};
    if (!lw_match_names(ids, ids, AS_IDS, &reader->pool, &self)) return lw_fail_memory(err);
    id_list *list = &join->lists[join->count++];
    *list = (id_list){source, source->bytes->file, ids,
                      self.repeated.count ? ids.items[self.repeated.first] : NULL, self.partner};
    if (!join->leader || (list->repeated && !join->leader->repeated)) join->leader = list;
    return LW_OK;
}

static lw_status find_rows(lw_reader *reader, const id_list *leader, id_list *other,
                           lw_error *err) {
    if (lw_names_equal(leader->ids, other->ids, AS_IDS)) {
        for (int64_t i = 0; i < leader->ids.count; i++) other->rows[i] = i;
        return LW_OK;
    }
    if (other->repeated)
        return lw_fail_in(err, LW_ERR_DATA, other->file,
                          "the id '%.100s' comes twice, and ids repeat in %s too, in another "
                          "order; only one side of a join may repeat them",
                          other->repeated, leader->file);
    lw_match match = {0};
    if (!lw_match_names(leader->ids, other->ids, AS_IDS, &reader->pool, &match))
        return lw_fail_memory(err);
    other->rows = match.partner;
    if (match.matched == leader->ids.count || reader->settings.drop_unmatched) return LW_OK;
    int64_t row = 0;
    while (match.partner[row] >= 0) row++;
    const int64_t *lines = leader->source->ids->lines;
    lw_span id = lw_id_key(leader->ids.items[row] ? leader->ids.items[row] : "");
    lw_span first = lw_id_key(other->ids.count && other->ids.items[0] ? other->ids.items[0] : "");
    return lw_fail_at(err, LW_ERR_DATA, leader->file, lines ? lines[row] : 0,
                      "the id '%.*s' of row %" PRId64
                      " is not in %s, whose first is '%.*s'; --drop-unmatched leaves such rows out",
                      (int)LW_MIN(id.length, 100), id.text, row + 1, other->file,
                      (int)LW_MIN(first.length, 100), first.text);
}

static void keep_matched(id_join *join) {
    for (int64_t i = 0; i < join->leader->ids.count; i++) {
        bool matched = true;
        for (int64_t k = 0; k < join->count; k++) matched &= join->lists[k].rows[i] >= 0;
        for (int64_t k = 0; matched && k < join->count; k++)
            join->lists[k].rows[join->rows] = join->lists[k].rows[i];
        join->rows += matched;
    }
}

static bool fits(const lw_array *array, const id_list *list, bool beside) {
    return array->rows == list->ids.count ||
           (beside && array->columns == list->ids.count && array->rows == 1);
}

/* An array without ids goes by those of the file that has as many rows. */
static lw_status reorder(const id_join *join, lw_read_item *item, bool beside, lw_error *err) {
    const id_list *own = NULL, *end = join->lists + join->count;
    for (const id_list *at = join->lists; at < end; at++)
        if (at->source == item->source && fits(item->array, at, beside)) own = at;
    for (const id_list *at = own ? end : join->lists; at < end; at++) {
        if (!fits(item->array, at, beside)) continue;
        if (own && !lw_names_equal(own->ids, at->ids, AS_IDS))
            return lw_fail_in(err, LW_ERR_DATA, item->array->file,
                              "it has no ids, and its rows may be in the order of %s or of %s; "
                              "save its ids with it",
                              own->file, at->file);
        own = at;
    }
    if (!own)
        return lw_fail(err, LW_ERR_DATA,
                       "%s has %" PRId64 " rows, and no file has that many ids (%s has %" PRId64
                       "); save its ids with it, or see --sample-axis",
                       lw_array_title(item->array, "").text, item->array->rows, join->leader->file,
                       join->leader->ids.count);
    LW_TRY(lw_axis_orient_labels(&item->array, own->ids.count, err));
    return lw_axis_keep_rows(&item->array, own->rows, join->rows, err);
}

lw_status lw_join_rows(lw_reader *reader, lw_error *err) {
    if (reader->id.count == 0 || reader->layer_count == 0) return LW_OK;
    id_join join = {LW_NEW(&reader->pool, id_list, reader->source_count)};
    if (!join.lists) return lw_fail_memory(err);
    int64_t items = reader->layer_count + reader->beside_count;
    for (int64_t i = 0; i < items; i++) {
        const lw_read_item *item = joined_item(reader, i);
        if (item && !item->source->ids_sought) LW_TRY(add_ids(reader, item->source, &join, err));
    }
    const id_list *leader = join.leader;
    if (!leader)
        return lw_fail(err, LW_ERR_DATA, "--id: no file has a column or an array '%.100s'",
                       reader->settings.id);
    for (int64_t k = 0; k < join.count; k++) LW_TRY(find_rows(reader, leader, &join.lists[k], err));
    keep_matched(&join);
    if (join.rows == 0)
        return lw_fail_in(err, LW_ERR_DATA, leader->file, "none of its ids is in every file");
    for (int64_t i = 0; i < items; i++)
        if (joined_item(reader, i))
            LW_TRY(reorder(&join, joined_item(reader, i), i >= reader->layer_count, err));
    if (join.count > 1)
        lw_note(&reader->notes, "joined by id: %" PRId64 " of the %" PRId64 " rows of %s%s",
                join.rows, leader->ids.count, leader->file,
                leader->repeated ? ", whose ids repeat (see --groups)" : "");
    LW_TRY(lw_axis_orient_labels(&leader->source->ids, leader->ids.count, err));
    if (leader->source->ids->rows != leader->ids.count) return LW_OK;
    return lw_array_select(leader->source->ids, leader->rows, join.rows, NULL, 0, &reader->ids,
                           err);
}
