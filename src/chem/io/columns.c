#include "chem/io/columns.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "chem/io/parse.h"
#include "data/text/number.h"

void lw_chem_warn(const lw_chem_data *data, json_t *sentence) {
    json_t *warnings = json_object_get(data->result->json, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        if (!json_equal(json_array_get(warnings, i), sentence)) continue;
        json_decref(sentence);
        return;
    }
    lw_json_add(warnings, sentence, &data->result->failed);
}

const char **lw_columns_add(lw_chem_data *data, const char *table, const char *key,
                            lw_molecule_columns *columns) {
    lw_molecule_column column = {lw_pool_format(&data->pool, "%s", key), table,
                                 LW_NEW(&data->pool, const char *, data->set->count)};
    if (data->pool.failed ||
        !lw_reserve(&columns->items, &columns->capacity, columns->count + 1, sizeof column))
        return NULL;
    columns->items[columns->count++] = column;
    return column.cells;
}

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

static lw_status add_property(lw_chem_data *data, const char *key, lw_molecule_columns *columns,
                              lw_error *err) {
    const char **cells = lw_columns_add(data, NULL, key, columns);
    if (!cells) return lw_fail_memory(err);
    for (int64_t i = 0; i < data->set->count; i++)
        cells[i] = lw_molecule_property(data->set, i, key);
    return LW_OK;
}

static bool is_file(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && !S_ISDIR(about.st_mode);
}

/* Cuts "FILE:KEYS" after the name of an existing file, and returns the keys; or NULL. */
static char *cut_file(char *text) {
    for (char *colon = text; (colon = strchr(colon, ':')); *colon++ = ':') {
        *colon = '\0';
        if (is_file(text)) return colon + 1;
    }
    return NULL;
}

char *lw_next_key(char **keys) {
    char *key = strsep(keys, ",");
    if (!key) return NULL;
    for (size_t length = strlen(key); length && key[length - 1] == ' ';) key[--length] = '\0';
    return key + strspn(key, " ");
}

/* "a,b", "FILE" or "FILE:a,b". */
static lw_status find_columns(lw_chem_data *data, const char *given, lw_molecule_columns *columns,
                              lw_error *err) {
    if (is_property(data->set, given)) return add_property(data, given, columns, err);
    if (is_file(given)) return lw_join_columns(data, given, NULL, columns, err);
    char *text = lw_pool_format(&data->pool, "%s", given);
    if (!text) return lw_fail_memory(err);
    char *keys = cut_file(text);
    if (keys) return lw_join_columns(data, text, keys, columns, err);
    for (char *key; (key = lw_next_key(&text));) {
        if (!is_property(data->set, key))
            return lw_fail(err, LW_ERR_DATA,
                           "'%.100s' is neither a property of the molecules nor a table; %s", key,
                           known_keys(data));
        LW_TRY(add_property(data, key, columns, err));
    }
    return LW_OK;
}

static bool is_missing(const char *cell) {
    double value;
    return !cell || lw_field_is_missing((lw_span){cell, (int64_t)strlen(cell)}) ||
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
    LW_TRY(find_columns(data, settings->target, columns, err));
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
    lw_result_notes(data->result, data->set->notes);
    lw_result_set(data->result, "warnings", json_array());
    for (const char *warning = NULL; (warning = lw_notes_next(data->set->warnings, warning));)
        lw_chem_warn(data, lw_json_string(warning));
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

typedef struct {
    const char *name;
    int64_t molecule;
} membership;

static int by_name(const void *a, const void *b) {
    return lw_natural_compare(((const membership *)a)->name, ((const membership *)b)->name);
}

static lw_status sort_into_classes(lw_chem_data *data, lw_molecule_column column,
                                   lw_molecule_classes *classes, lw_error *err) {
    lw_items items = data->items;
    membership *members = LW_NEW(&data->pool, membership, items.count);
    *classes = (lw_molecule_classes){0, LW_NEW(&data->pool, const char *, items.count),
                                     LW_NEW(&data->pool, int64_t, data->set->count)};
    if (data->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < items.count; i++) {
        members[i] = (membership){
            column.cells[data->whole ? data->places[items.at[i]] : items.at[i]], items.at[i]};
        if (!members[i].name || !*members[i].name)
            return lw_fail_molecule(data->set, items.at[i], err, "has no value of '%s'",
                                    column.key);
    }
    qsort(members, items.count, sizeof *members, by_name);
    for (int64_t i = 0; i < items.count; i++) {
        if (i == 0 || strcmp(members[i].name, members[i - 1].name) != 0)
            classes->names[classes->count++] = members[i].name;
        classes->of[members[i].molecule] = classes->count - 1;
    }
    return LW_OK;
}

/* Conformers share a title or a file, and neither is a property. */
static lw_status find_class_column(lw_chem_data *data, const char *key,
                                   lw_molecule_columns *columns, lw_error *err) {
    const lw_molecules *set = data->set;
    bool by_file = strcmp(key, "file") == 0 && set->records[0].source;
    if ((!by_file && strcmp(key, "name") != 0) || is_property(set, key))
        return find_columns(data, key, columns, err);
    const char **cells = lw_columns_add(data, NULL, key, columns);
    if (!cells) return lw_fail_memory(err);
    for (int64_t i = 0; i < set->count; i++)
        cells[i] = set->text.data + (by_file ? set->records[i].source : set->records[i].name);
    return LW_OK;
}

lw_status lw_chem_classes(lw_chem_data *data, const char *key, lw_molecule_classes *classes,
                          lw_error *err) {
    /* Arrays and tables still have rows for the molecules that were left out. */
    const lw_molecules *kept = data->set;
    lw_molecule_columns columns = {0};
    if (data->whole) data->set = data->whole;
    lw_status status = find_class_column(data, key, &columns, err);
    data->set = kept;
    if (status == LW_OK)
        status = columns.count == 1
                     ? sort_into_classes(data, columns.items[0], classes, err)
                     : lw_fail(err, LW_ERR_ARGUMENT, "'%s' must name one property or column", key);
    free(columns.items);
    return status;
}
