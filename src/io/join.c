/* Joining rows by id. One file leads: the one whose ids repeat, as trials do, or else the first.
 * Each of its rows gets the row with the same id from every other file. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "data/axis.h"
#include "data/cells.h"
#include "io/reading.h"

typedef struct {
    const lw_source *source;
    const char *file, **ids; /* NULL where one is missing */
    int64_t count, *rows;    /* for each row of the leader; -1 where it has no partner */
    json_t *positions;
    const char *repeated; /* an id that comes twice */
} roster;

typedef struct {
    roster *rosters, *leader;
    lw_item **items;
    int64_t count, item_count, rows; /* `rows` of the leader's are kept */
    lw_pool *pool;
} join;

/* 7, 007 and 7.0 are one id. Done on the digits, which may be too many for a double. */
static const char *plain_id(lw_pool *pool, const char *text) {
    size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits;
    if (digits == 0 || (*rest && (*rest != '.' || rest[1 + strspn(rest + 1, "0")])))
        return lw_pool_format(pool, "%s", text);
    for (; digits > 1 && *text == '0'; digits--) text++;
    return lw_pool_format(pool, "%.*s", (int)digits, text);
}

static lw_status read_ids(const lw_array *array, roster *made, lw_pool *pool, lw_error *err) {
    lw_cells cells;
    lw_text number = {0};
    LW_TRY(lw_cells_open(&cells, array, err));
    for (int64_t i = 0; i < made->count; i++) {
        int64_t row = i / array->columns, column = i % array->columns;
        const char *text = array->type == LW_TEXT ? lw_cells_text(&cells, row, column) : NULL;
        if (array->type != LW_TEXT && !isnan(lw_cells_number(&cells, row, column))) {
            number.length = 0;
            lw_cells_format(&cells, row, column, &number);
            text = number.data;
        }
        if (text) made->ids[i] = plain_id(pool, text);
    }
    lw_cells_close(&cells);
    free(number.data);
    return pool->failed || number.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status add_roster(join *j, const lw_source *source, lw_error *err) {
    roster *made = &j->rosters[j->count++];
    int64_t count = source->ids->rows * source->ids->columns;
    *made = (roster){source, source->bytes->file, LW_NEW(j->pool, const char *, count), count,
                     .positions = json_object()};
    if (!made->ids || !made->positions) return lw_fail_memory(err);
    LW_TRY(read_ids(source->ids, made, j->pool, err));
    for (int64_t i = 0; i < count; i++) {
        if (!made->ids[i]) continue;
        if (json_object_get(made->positions, made->ids[i])) made->repeated = made->ids[i];
        if (json_object_set_new_nocheck(made->positions, made->ids[i], json_integer(i)) != 0)
            return lw_fail_memory(err);
    }
    return LW_OK;
}

static lw_status gather(lw_reading *reading, join *j, lw_error *err) {
    for (int64_t i = 0; i < reading->layer_count + reading->beside_count; i++) {
        lw_item *item = i < reading->layer_count ? &reading->layers[i]
                                                 : &reading->beside[i - reading->layer_count];
        if (!item->array || item->apart) continue;
        j->items[j->item_count++] = item;
        lw_source *source = item->source;
        if (source->ids_sought) continue;
        source->ids_sought = true;
        LW_TRY((source->format ? lw_entries_find_ids : lw_columns_find_ids)(reading, source, err));
        if (source->ids) LW_TRY(add_roster(j, source, err));
    }
    if (j->count) return LW_OK;
    return lw_fail(err, LW_ERR_DATA, "--id: no file has a column or an array '%.100s'",
                   reading->settings.id);
}

static bool same_ids(const roster *a, const roster *b) {
    for (int64_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->ids[i] ? a->ids[i] : "", b->ids[i] ? b->ids[i] : "") != 0) return false;
    return a->count == b->count;
}

static lw_status match(const join *j, roster *other, bool tolerant, lw_error *err) {
    const roster *leader = j->leader;
    bool same = same_ids(leader, other);
    if (!same && other->repeated)
        return lw_fail_in(
            err, LW_ERR_DATA, other->file,
            "the id '%.100s' comes twice, and ids repeat in %s too, in another order; "
            "only one side of a join may repeat them",
            other->repeated, leader->file);
    if (!(other->rows = LW_NEW(j->pool, int64_t, leader->count))) return lw_fail_memory(err);
    for (int64_t i = 0; i < leader->count; i++) {
        const json_t *position = json_object_get(other->positions, leader->ids[i]);
        other->rows[i] = same ? i : position ? json_integer_value(position) : -1;
        if (other->rows[i] >= 0 || tolerant) continue;
        const int64_t *lines = leader->source->ids->lines;
        return lw_fail_at(err, LW_ERR_DATA, leader->file, lines ? lines[i] : 0,
                          "the id '%.100s' of row %" PRId64 " is not in %s, whose first is "
                          "'%.100s'; --drop-unmatched leaves such rows out",
                          leader->ids[i] ? leader->ids[i] : "", i + 1, other->file,
                          other->count && other->ids[0] ? other->ids[0] : "");
    }
    return LW_OK;
}

static void keep_matched(join *j) {
    for (int64_t i = 0; i < j->leader->count; i++) {
        bool matched = true;
        for (int64_t k = 0; k < j->count; k++) matched &= j->rosters[k].rows[i] >= 0;
        for (int64_t k = 0; matched && k < j->count; k++)
            j->rosters[k].rows[j->rows] = j->rosters[k].rows[i];
        j->rows += matched;
    }
}

static bool fits(const lw_item *item, const roster *candidate, bool beside) {
    return item->array->rows == candidate->count ||
           (beside && item->array->columns == candidate->count && item->array->rows == 1);
}

/* An array without ids goes by those of the file that has as many rows. */
static lw_status find_roster(const join *j, const lw_item *item, bool beside, const roster **found,
                             lw_error *err) {
    *found = NULL;
    for (const roster *at = j->rosters; at < j->rosters + j->count; at++)
        if (at->source == item->source && fits(item, at, beside)) *found = at;
    if (*found) return LW_OK;
    for (const roster *at = j->rosters; at < j->rosters + j->count; at++) {
        if (!fits(item, at, beside)) continue;
        if (*found && !same_ids(*found, at))
            return lw_fail_in(
                err, LW_ERR_DATA, item->array->file,
                "it has no ids, and its rows may be in the order of %s or of %s; save "
                "its ids with it",
                (*found)->file, at->file);
        *found = at;
    }
    if (*found) return LW_OK;
    return lw_fail(err, LW_ERR_DATA,
                   "%s has %" PRId64 " rows, and no file has that many ids (%s has %" PRId64
                   "); save its ids with it, or see --sample-axis",
                   lw_array_title(item->array, "").text, item->array->rows, j->leader->file,
                   j->leader->count);
}

static lw_status reorder(const join *j, lw_item *item, bool beside, lw_error *err) {
    const roster *own;
    LW_TRY(find_roster(j, item, beside, &own, err));
    LW_TRY(lw_axis_orient_labels(&item->array, own->count, err));
    return lw_axis_keep_rows(&item->array, own->rows, j->rows, err);
}

static lw_status keep_ids(lw_reading *reading, const join *j, lw_error *err) {
    lw_array **ids = (lw_array **)&j->leader->source->ids;
    LW_TRY(lw_axis_orient_labels(ids, j->leader->count, err));
    if ((*ids)->rows != j->leader->count) return LW_OK;
    return lw_array_select(*ids, j->leader->rows, j->rows, NULL, 0, &reading->ids, err);
}

static lw_status join_all(lw_reading *reading, join *j, lw_error *err) {
    LW_TRY(gather(reading, j, err));
    j->leader = j->rosters;
    for (roster *at = j->rosters + j->count; at-- > j->rosters;)
        if (at->repeated) j->leader = at;
    for (int64_t k = 0; k < j->count; k++)
        LW_TRY(match(j, &j->rosters[k], reading->settings.drop_unmatched, err));
    keep_matched(j);
    if (j->rows == 0)
        return lw_fail_in(err, LW_ERR_DATA, j->leader->file, "none of its ids is in every file");
    for (int64_t i = 0; i < j->item_count; i++)
        LW_TRY(reorder(j, j->items[i], i >= reading->layer_count, err));
    LW_TRY(keep_ids(reading, j, err));
    if (j->count == 1) return LW_OK;
    return lw_reading_note(
        reading,
        lw_json_format("joined by id: %" PRId64 " of the %" PRId64 " rows of %s%s", j->rows,
                       j->leader->count, j->leader->file,
                       j->leader->repeated ? ", whose ids repeat (see --groups)" : ""),
        err);
}

lw_status lw_join_rows(lw_reading *reading, lw_error *err) {
    if (reading->id.count == 0 || reading->layer_count == 0) return LW_OK;
    lw_pool *pool = &reading->pool;
    join j = {.rosters = LW_NEW(pool, roster, reading->source_count),
              .items = LW_NEW(pool, lw_item *, reading->layer_count + reading->beside_count),
              .pool = pool};
    if (!j.rosters || !j.items) return lw_fail_memory(err);
    lw_status status = join_all(reading, &j, err);
    for (int64_t k = 0; k < j.count; k++) json_decref(j.rosters[k].positions);
    return status;
}
