#include "chem/io/columns.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "chem/io/join.h"
#include "data/text/number.h"
#include "io/paths.h"

/* "the first molecule has: energy, fold" */
static const char *known_keys(lw_chem_data *data) {
    const lw_molecules *set = data->set;
    const char *list = "";
    int64_t at = set->records[0].last_property;
    for (int shown = 0; list && at && shown < 24; at = set->properties[at - 1].earlier) {
        const char *key = set->text.data + set->properties[at - 1].key;
        if (!strcmp(key, "Properties") || !strcmp(key, "Lattice") || !strcmp(key, "pbc")) continue;
        list = lw_pool_format(&data->pool, "%.40s%s%s", key, shown++ ? ", " : "", list);
    }
    if (list && *list) list = lw_pool_format(&data->pool, "the first molecule has: %s", list);
    return list && *list ? list : "the first molecule has no properties";
}

static bool is_property(const lw_molecules *set, const char *key) {
    for (int64_t i = 0; i < set->count; i++)
        if (lw_molecule_property(set, i, key)) return true;
    return false;
}

/* For `classes`, "name" and "file" serve too: conformers share them, and neither is a property. */
static lw_status add_columns(lw_chem_data *data, const char *given, bool classes,
                             lw_molecule_columns *columns, lw_error *err) {
    const lw_molecules *set = columns->set;
    struct stat about;
    const char *keys, *path = lw_path_split(&data->pool, given, &keys);
    lw_string_list terms = lw_split_list(given, &data->pool);
    if (data->pool.failed) return lw_fail_memory(err);
    bool property = is_property(set, given);
    bool by_file = classes && !property && strcmp(given, "file") == 0 && set->records[0].source;
    bool by_name = classes && !property && strcmp(given, "name") == 0, own = by_file || by_name;
    if (!property && !own && stat(path, &about) == 0 && !S_ISDIR(about.st_mode))
        return lw_join_columns(columns, path, keys, err);
    bool whole = property || terms.count == 0;
    for (int64_t k = 0; k < (whole ? 1 : terms.count); k++) {
        const char *key = whole ? given : terms.items[k];
        if (!own && !is_property(set, key))
            return lw_fail(err, LW_ERR_DATA,
                           "'%.100s' is neither a property of the molecules nor a table; %s", key,
                           known_keys(data));
        const char **cells = lw_columns_add(columns, NULL, key);
        if (!cells) return lw_fail_memory(err);
        for (int64_t i = 0; i < set->count; i++)
            cells[i] = by_file   ? set->text.data + set->records[i].source
                       : by_name ? lw_molecule_name(set, i)
                                 : lw_molecule_property(set, i, key);
    }
    return LW_OK;
}

static void pass_on(lw_chem_data *data, lw_notes notes, lw_notes warnings) {
    lw_result_notes(data->result, notes);
    lw_notes_extend(&data->warnings, warnings);
}

/* "a,b", "FILE" or "FILE:a,b", for all molecules as read: files still have rows for those that were
 * left out. Free `columns->items`. */
static lw_status find_columns(lw_chem_data *data, const char *given, bool classes,
                              lw_molecule_columns *columns, lw_error *err) {
    *columns = (lw_molecule_columns){data->whole ? data->whole : data->set, &data->pool};
    lw_status status = add_columns(data, given, classes, columns, err);
    pass_on(data, columns->notes, columns->warnings);
    free(columns->notes.text.data);
    free(columns->warnings.text.data);
    return status;
}

static bool is_missing(const char *cell) {
    double value;
    return !cell || lw_field_is_missing(lw_span_of(cell)) ||
           (lw_parse_number(cell, &value) && isnan(value));
}

/* How many molecules lack a value, and the next few of them. */
static lw_status refuse_missing(lw_chem_data *data, lw_molecule_column column, int64_t first,
                                lw_error *err) {
    int64_t more = 0;
    const char *others = "";
    for (int64_t i = first + 1; others && i < data->set->count; i++)
        if (is_missing(column.cells[i]) && ++more <= 4)
            others = lw_pool_format(&data->pool, "%s%s'%.40s'", others,
                                    more > 1 ? ", " : ", nor has ", lw_molecule_name(data->set, i));
    if (others && more > 4)
        others = lw_pool_format(&data->pool, "%s and %" PRId64 " more", others, more - 4);
    if (!others) return lw_fail_memory(err);
    return lw_fail_molecule(data->set, first, err,
                            "has no value of '%s'%s%s%s; --drop-missing leaves such molecules out",
                            column.key, column.table ? " in " : "",
                            column.table ? column.table : "", others);
}

static lw_status read_target(lw_chem_data *data, lw_molecule_column column, int64_t k,
                             bool drop_missing, lw_error *err) {
    for (int64_t i = 0; i < data->set->count; i++) {
        double value = NAN;
        const char *cell = column.cells[i];
        if (is_missing(cell) && !drop_missing) return refuse_missing(data, column, i, err);
        if (!is_missing(cell) && !(lw_parse_number(cell, &value) && fabs(value) < 1e100))
            return lw_fail_molecule(data->set, i, err,
                                    "has '%.60s' for '%s', which is not a finite number%s", cell,
                                    column.key, strchr(cell, ',') ? " with a decimal point" : "");
        lw_matrix_set(data->targets, i, k, value);
    }
    return LW_OK;
}

static lw_status read_targets(lw_chem_data *data, const lw_target_settings *settings,
                              lw_molecule_columns *columns, lw_error *err) {
    LW_TRY(find_columns(data, settings->target, false, columns, err));
    data->targets = lw_matrix_new(&data->pool, LW_FLOAT64, data->set->count, columns->count);
    data->target_names = LW_NEW(&data->pool, const char *, columns->count);
    if (data->pool.failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < columns->count; k++) {
        data->target_names[k] = columns->items[k].key;
        LW_TRY(read_target(data, columns->items[k], k, settings->drop_missing, err));
    }
    return LW_OK;
}

static bool has_targets(const lw_chem_data *data, int64_t molecule) {
    for (int64_t k = 0; k < data->targets.columns; k++)
        if (isnan(lw_matrix_get(data->targets, molecule, k))) return false;
    return true;
}

/* Replaces the set by a view of those molecules that have all targets. */
static lw_status drop_incomplete(lw_chem_data *data, lw_error *err) {
    const lw_molecules *all = data->set;
    int64_t *kept = LW_NEW(&data->pool, int64_t, all->count);
    if (!kept) return lw_fail_memory(err);
    int64_t count = 0, dropped = -1;
    for (int64_t i = 0; i < all->count; i++) {
        if (!has_targets(data, i)) {
            if (dropped < 0) dropped = i;
            continue;
        }
        if (count < i)
            lw_matrix_copy(lw_matrix_rows(data->targets, count, 1),
                           lw_matrix_rows(data->targets, i, 1));
        kept[count++] = i;
    }
    if (count == 0) return lw_fail(err, LW_ERR_DATA, "every molecule lacks a target");
    if (dropped >= 0)
        lw_result_note(data->result,
                       "left out %" PRId64 " of %" PRId64
                       " molecules for lack of a target; the first is '%s'",
                       all->count - count, all->count, lw_molecule_name(all, dropped));
    data->targets.rows = count;
    data->whole = all;
    data->places = kept;
    data->set = lw_molecules_view(all, kept, count, &data->pool);
    return data->set ? LW_OK : lw_fail_memory(err);
}

lw_status lw_chem_data_prepare(lw_chem_data *data, const lw_target_settings *settings,
                               bool needs_target, lw_error *err) {
    lw_result_set(data->result, "warnings", json_array());
    pass_on(data, data->set->notes, data->set->warnings);
    if (!settings->target && needs_target)
        return lw_fail(err, LW_ERR_ARGUMENT, "--target must name the property to learn; %s",
                       known_keys(data));
    lw_molecule_columns columns = {0};
    lw_status status = settings->target ? read_targets(data, settings, &columns, err) : LW_OK;
    free(columns.items);
    LW_TRY(status);
    if (settings->drop_missing) LW_TRY(drop_incomplete(data, err));
    data->items = lw_items_range(&data->pool, 0, data->set->count);
    return data->pool.failed ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_chem_classes(lw_chem_data *data, const char *key, lw_classes *classes, lw_error *err) {
    lw_molecule_columns columns;
    lw_status status = find_columns(data, key, true, &columns, err);
    lw_molecule_column column = columns.count == 1 ? columns.items[0] : (lw_molecule_column){0};
    free(columns.items);
    LW_TRY(status);
    if (!column.cells)
        return lw_fail(err, LW_ERR_ARGUMENT, "'%s' must name one property or column", key);
    for (int64_t i = 0; i < data->set->count; i++) {
        column.cells[i] = column.cells[data->whole ? data->places[i] : i];
        if (!column.cells[i] || !*column.cells[i])
            return lw_fail_molecule(data->set, i, err, "has no value of '%s'", column.key);
    }
    *classes = lw_classes_of_names((lw_names){column.cells, data->set->count}, &data->pool);
    return data->pool.failed ? lw_fail_memory(err) : LW_OK;
}
