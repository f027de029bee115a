/* Which column of a table has the molecules' names, and which row is whose. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "chem/io/join.h"
#include "chem/io/read.h"

/* The names are looked for in this many columns from the left, and as many more that have text
 * or a fitting heading. */
enum { LEADING_COLUMNS = 8 };

/* How well a column serves for the names, apart from its cells. */
typedef enum { ROW_NUMBERS, ANY_HEADING, LIKELY_HEADING, NAME_HEADING } standing;

/* A column that holds some of the molecules' names. */
typedef struct {
    int64_t column;
    int64_t *entries; /* for each molecule; see `enter` */
    int64_t matched, uniquely;
    standing standing;
} candidate;

/* "set/mol2.xyz" and "mol2" are one name, and at a pinch so is "Mol2". */
static const char *plain_name(const char *name, bool any_case, lw_text *room) {
    int length;
    const char *stem = lw_molecule_stem(name, &length);
    room->length = 0;
    lw_text_format(room, "%.*s", length, stem);
    for (int64_t i = 0; any_case && !room->failed && i < room->length; i++)
        if (room->data[i] >= 'A' && room->data[i] <= 'Z') room->data[i] |= 0x20;
    return room->failed ? "" : room->data;
}

/* A row as an index holds it: from 1, and negated where a later row has the name again. */
static void enter(json_t *index, const char *name, int64_t row, bool *failed) {
    json_t *earlier = json_object_get(index, name);
    if (earlier)
        json_integer_set(earlier, -llabs(json_integer_value(earlier)));
    else
        *failed |= json_object_set_new_nocheck(index, name, json_integer(row + 1)) != 0;
}

/* Ever looser ways to compare names. */
typedef enum { AS_TYPED, BY_STEM, IN_ANY_CASE, COMPARISONS } comparison;

static const char *spelled(const char *name, comparison how, lw_text *room) {
    return how == AS_TYPED ? name : plain_name(name, how == IN_ANY_CASE, room);
}

/* Fills the entries that are still 0, from the rows that no stricter comparison has taken: CO and
 * Co are different molecules, and so are c1ccccc1 and C1CCCCC1. */
static bool look_up(const lw_molecules *set, const lw_array *names, comparison how, bool by_alias,
                    bool *taken, int64_t *entries) {
    bool wanted = false;
    for (int64_t i = 0; i < set->count; i++)
        wanted |= !entries[i] && (!by_alias || set->records[i].alias);
    if (!wanted) return true;
    json_t *index = json_object();
    lw_text room = {0};
    bool failed = !index;
    for (int64_t row = 0; !failed && row < names->rows; row++)
        if (lw_join_cells(names)[row] && !(how == IN_ANY_CASE && taken[row]))
            enter(index, spelled(lw_join_cells(names)[row], how, &room), row, &failed);
    for (int64_t i = 0; !failed && i < set->count; i++) {
        const lw_molecule_record *record = &set->records[i];
        bool alone = record->name == record->source;
        const int64_t own[] = {by_alias ? record->alias : record->name,
                               alone && how == AS_TYPED ? record->file : 0};
        for (int k = 0; k < LW_COUNT(own) && !entries[i]; k++)
            if (own[k])
                entries[i] = json_integer_value(
                    json_object_get(index, spelled(set->text.data + own[k], how, &room)));
        if (entries[i]) taken[llabs(entries[i]) - 1] = true;
    }
    json_decref(index);
    free(room.data);
    return !failed && !room.failed;
}

static standing standing_of(const lw_join *j, int64_t column) {
    static const char *const likely[] = {"id",   "mol_id",   "molecule", "mol",
                                         "file", "filename", "title",    "label"};
    if (strcasecmp(lw_join_heading(j, column), "name") == 0) return NAME_HEADING;
    for (int i = 0; i < LW_COUNT(likely); i++)
        if (strcasecmp(lw_join_heading(j, column), likely[i]) == 0) return LIKELY_HEADING;
    return column == 0 && j->sheet.has_index ? ROW_NUMBERS : ANY_HEADING;
}

static lw_status try_column(lw_join *j, int64_t column, candidate *c, lw_error *err) {
    const lw_molecules *set = j->data->set;
    *c = (candidate){column, LW_NEW(&j->data->pool, int64_t, set->count),
                     .standing = standing_of(j, column)};
    bool *taken = LW_NEW(&j->data->pool, bool, j->sheet.values->rows), done = true;
    if (j->data->pool.failed) return lw_fail_memory(err);
    lw_array *names;
    LW_TRY(lw_sheet_text(&j->sheet, &column, 1, &names, err));
    /* A file's own name goes before the title inside it. */
    for (int pass = 0; done && pass < 2 * COMPARISONS; pass++)
        done = look_up(set, names, pass % COMPARISONS, pass >= COMPARISONS, taken, c->entries);
    lw_array_free(names);
    for (int64_t i = 0; i < set->count; i++) {
        c->matched += c->entries[i] != 0;
        c->uniquely += c->entries[i] > 0;
    }
    return done ? LW_OK : lw_fail_memory(err);
}

/* Numbered molecules match any column of row numbers or counts, perhaps more often than their own.
 * So among the columns that match well, the heading decides. NULL if none matches. */
static const candidate *choose(const candidate *all, int count) {
    int64_t most = 0;
    const candidate *best = NULL;
    for (int i = 0; i < count; i++) most = LW_MAX(most, all[i].matched);
    for (const candidate *c = all; c < all + count; c++)
        if (2 * c->matched > most &&
            (!best || c->standing > best->standing ||
             (c->standing == best->standing && c->uniquely > best->uniquely)))
            best = c;
    return best;
}

static lw_status refuse_rival(const lw_join *j, const candidate *best, const candidate *rival,
                              lw_error *err) {
    if (rival->standing != best->standing || 2 * rival->uniquely <= best->uniquely) return LW_OK;
    for (int64_t i = 0; i < j->data->set->count; i++)
        if (best->entries[i] > 0 && rival->entries[i] > 0 && best->entries[i] != rival->entries[i])
            return lw_fail_in(
                err, LW_ERR_DATA, j->path,
                "both %s and %s could hold the molecules' names, and they put '%.100s' "
                "in different rows; give the right one the heading 'name'",
                lw_array_column_title(j->sheet.values, best->column).text,
                lw_array_column_title(j->sheet.values, rival->column).text,
                lw_molecule_name(j->data->set, i));
    return LW_OK;
}

static lw_status refuse_repeat(const lw_join *j, int64_t molecule, int64_t row, lw_error *err) {
    const int64_t *lines = j->sheet.values->lines;
    return lw_fail_at(err, LW_ERR_DATA, j->path, lines ? lines[row] : 0,
                      "the name '%.100s' is repeated further down, so molecule '%.100s' has "
                      "several rows; keep one",
                      lw_join_cells(j->names)[row], lw_molecule_name(j->data->set, molecule));
}

/* Turns the entries into rows, and tells what did not pair off. */
static lw_status settle_rows(lw_join *j, lw_error *err) {
    int64_t rows = j->names->rows, unused = 0, first_unused = 0, shared = -1;
    bool *used = LW_NEW(&j->data->pool, bool, rows);
    if (!used) return lw_fail_memory(err);
    for (int64_t i = 0; i < j->data->set->count; i++) {
        if (j->rows[i] < 0) return refuse_repeat(j, i, -j->rows[i] - 1, err);
        if (--j->rows[i] < 0) continue;
        if (used[j->rows[i]] && shared < 0) shared = i;
        used[j->rows[i]] = true;
    }
    for (int64_t row = 0; row < rows; row++)
        if (!used[row] && lw_join_cells(j->names)[row] && !unused++) first_unused = row;
    lw_result_note(j->data->result, "%s: joined by the names in %s", j->path,
                   lw_array_column_title(j->sheet.values, j->name_column).text);
    if (unused)
        lw_chem_warn(j->data,
                     lw_json_format("%s: %" PRId64 " of %" PRId64
                                    " rows match no molecule; the first is '%s'",
                                    j->path, unused, rows, lw_join_cells(j->names)[first_unused]));
    if (shared >= 0)
        lw_chem_warn(j->data, lw_json_format("molecules with a repeated name, such as '%s', share "
                                             "a row of %s",
                                             lw_molecule_name(j->data->set, shared), j->path));
    return LW_OK;
}

lw_status lw_join_match(lw_join *j, lw_error *err) {
    candidate all[2 * LEADING_COLUMNS];
    int count = 0;
    for (int64_t column = 0; column < j->sheet.values->columns && count < LW_COUNT(all); column++)
        if (column < LEADING_COLUMNS || j->sheet.columns[column].texts ||
            standing_of(j, column) > ANY_HEADING)
            LW_TRY(try_column(j, column, &all[count++], err));
    const candidate *best = choose(all, count);
    if (!best)
        return lw_fail_in(err, LW_ERR_DATA, j->path,
                          "no column holds the molecules' names, such as '%.100s'; add one, since "
                          "rows are joined by name and never by their order",
                          lw_molecule_name(j->data->set, 0));
    for (int i = 0; i < count; i++) LW_TRY(refuse_rival(j, best, &all[i], err));
    j->name_column = best->column;
    j->rows = best->entries;
    LW_TRY(lw_sheet_text(&j->sheet, &j->name_column, 1, &j->names, err));
    return settle_rows(j, err);
}
