#include "reliability/inputs.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "base/error.h"
#include "data/missing.h"
#include "data/names/columns.h"
#include "data/statistics.h"

enum { FEWEST_ROWS = 4 };

/* Test features are cut off here, far beyond the training rows, so that squares fit a float. */
static const double FARTHEST = 1e12;

void lw_inputs_free(lw_inputs *inputs) {
    lw_dataset_free(&inputs->train);
    lw_layers_free(inputs->test);
    lw_pool_free(&inputs->pool);
}

static lw_status find_partner(const lw_layers *train, int64_t index, const lw_layers *test,
                              const lw_array **partner, lw_error *err) {
    const char *name = train->items[index].name;
    int64_t found = train->count == 1 && test->count == 1 ? 0 : lw_layers_find(test, name);
    if (found < 0)
        return lw_fail_in(err, LW_ERR_DATA, test->items[0].array->file,
                          "the test rows have no layer '%s', only: %s; give both the same layers, "
                          "or pick one of each as FILE:KEY",
                          name, lw_layers_listing(test).text);
    const lw_array *array = *partner = test->items[found].array;
    if (array->type == LW_TEXT || array->rows == 0)
        return lw_fail_in(err, LW_ERR_DATA, array->file, "test layer '%s' %s",
                          test->items[found].name,
                          array->rows ? "holds text, not numbers" : "is empty");
    return LW_OK;
}

/* What identifies each column: its heading, or else its place in the file. */
static lw_names column_keys(const lw_array *array, bool by_heading, lw_pool *pool) {
    const char **keys = LW_NEW(pool, const char *, array->columns);
    for (int64_t j = 0; keys && j < array->columns; j++) {
        keys[j] = by_heading ? lw_column_name(array, j)
                             : lw_pool_format(pool, "%" PRId64, lw_array_stored_column(array, j));
        if (!keys[j]) keys[j] = "";
    }
    return (lw_names){keys, array->columns};
}

/* Whether the files are tables of one width, and only the training rows had labels taken out. */
static bool has_same_layout(const lw_array *train, const lw_array *test) {
    return train->axes == 2 && test->axes == 2 && train->shape[1] == test->shape[1] &&
           train->columns < test->columns;
}

/* For each training column, the test column that goes with it. Tables go by their headers, so the
 * test rows may have another order, or a column of labels besides. */
static lw_status match_columns(const lw_layer *layer, const lw_array *test, int64_t *partners,
                               lw_error *err) {
    const lw_array *train = layer->array;
    bool by_heading = train->column_names && test->column_names;
    bool search = by_heading || has_same_layout(train, test);
    if (!search && train->columns != test->columns)
        return lw_fail_in(err, LW_ERR_DATA, test->file,
                          "layer '%s' has %" PRId64 " features in %s, but %" PRId64
                          " in the test rows; both need the same",
                          layer->name, train->columns,
                          lw_array_title(train, "the training rows").text, test->columns);
    for (int64_t j = 0; j < train->columns; j++) partners[j] = j;
    if (!search) return LW_OK;

    LW_LOCAL_POOL(pool);
    lw_names wanted = column_keys(train, by_heading, &pool),
             offered = column_keys(test, by_heading, &pool);
    int64_t *next = LW_NEW(&pool, int64_t, test->columns); /* by a heading's first column */
    lw_match match = {0};
    if (!lw_match_names(wanted, offered, (lw_name_rule){.any_case = true}, &pool, &match))
        return lw_fail_memory(err);
    for (int64_t j = 0; j < train->columns; j++) {
        /* Columns that share a heading pair up in their order. */
        int64_t first = match.partner[j],
                at = first < 0 ? test->columns : LW_MAX(first, next[first]);
        while (at < test->columns && strcasecmp(wanted.items[j], offered.items[at]) != 0) at++;
        if (at == test->columns)
            return lw_fail_in(err, LW_ERR_DATA, test->file,
                              "the test rows lack %s of %s; both need the same features",
                              lw_array_column_title(train, j).text,
                              lw_array_title(train, "the training rows").text);
        partners[j] = at;
        next[first] = at + 1;
    }
    return LW_OK;
}

/* The columns of one layer that are used, in the training and in the test rows. */
typedef struct {
    int64_t *own, *partners, count;
} column_pairs;

static lw_status drop_columns(const lw_layer *layer, const lw_array *test, column_pairs *used,
                              lw_pool *pool, lw_layers *paired, lw_error *err) {
    int64_t total = used->count;
    bool *in_train = LW_NEW(pool, bool, total), *in_test = LW_NEW(pool, bool, test->columns);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_missing_mark_array(layer->array, NULL, in_train, err));
    LW_TRY(lw_missing_mark_array(test, NULL, in_test, err));
    used->count = 0;
    for (int64_t j = 0; j < total; j++) {
        if (in_train[j] || in_test[used->partners[j]]) continue;
        used->own[used->count] = j;
        used->partners[used->count++] = used->partners[j];
    }
    if (used->count == total) return LW_OK;
    if (used->count == 0)
        return lw_fail_in(
            err, LW_ERR_DATA, layer->array->file,
            "every feature of layer '%s' has a missing value; try --drop-missing instead",
            layer->name);
    lw_note(&paired->notes,
            "dropped %" PRId64 " of %" PRId64 " features of '%s' for missing values",
            total - used->count, total, layer->name);
    return LW_OK;
}

static lw_status add_columns(lw_layers *to, const char *name, const lw_array *array,
                             const int64_t *listed, int64_t count, lw_error *err) {
    bool all = count == array->columns;
    for (int64_t j = 0; j < count; j++) all &= listed[j] == j;
    if (all) return lw_layers_add(to, name, array, err);
    lw_array *selection;
    LW_TRY(lw_array_select(array, NULL, 0, listed, count, &selection, err));
    return lw_layers_take(to, name, selection, err);
}

static lw_status pair_layer(const lw_layer *layer, const lw_array *test, bool drop,
                            lw_layers *paired, lw_inputs *inputs, lw_error *err) {
    lw_pool *pool = &inputs->pool;
    int64_t total = layer->array->columns;
    column_pairs used = {LW_NEW(pool, int64_t, total), LW_NEW(pool, int64_t, total), total};
    if (pool->failed) return lw_fail_memory(err);
    if (inputs->test->count == 0) inputs->test_rows = test->rows;
    if (test->rows != inputs->test_rows)
        return lw_fail_in(err, LW_ERR_DATA, test->file,
                          "test layer '%s' has %" PRId64 " rows, but '%s' has %" PRId64,
                          layer->name, test->rows, inputs->test->items[0].name, inputs->test_rows);
    for (int64_t j = 0; j < total; j++) used.own[j] = j;
    LW_TRY(match_columns(layer, test, used.partners, err));
    if (drop) LW_TRY(drop_columns(layer, test, &used, pool, paired, err));
    LW_TRY(add_columns(paired, layer->name, layer->array, used.own, used.count, err));
    return add_columns(inputs->test, layer->name, test, used.partners, used.count, err);
}

/* Test rows are never dropped, so that results line up with the user's file. */
static lw_status list_complete(lw_inputs *inputs, bool drop, lw_error *err) {
    bool *missing = LW_NEW(&inputs->pool, bool, inputs->test_rows);
    inputs->complete = LW_NEW(&inputs->pool, int64_t, inputs->test_rows);
    if (inputs->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; drop && i < inputs->test->count; i++)
        LW_TRY(lw_missing_mark_array(inputs->test->items[i].array, missing, NULL, err));
    for (int64_t i = 0; i < inputs->test_rows; i++)
        if (!missing[i]) inputs->complete[inputs->complete_count++] = i;
    if (inputs->complete_count == inputs->test_rows) return LW_OK;
    if (inputs->complete_count == 0)
        return lw_fail_in(err, LW_ERR_DATA, inputs->test->items[0].array->file,
                          "every test row has a missing value; try --drop-missing-columns instead");
    lw_note(&inputs->train.layers->notes,
            "%" PRId64 " of %" PRId64 " test rows have missing values, and get no estimate",
            inputs->test_rows - inputs->complete_count, inputs->test_rows);
    return LW_OK;
}

static lw_status prepare(const lw_layers *train, const lw_array *labels, const lw_layers *test,
                         lw_dataset_settings settings, lw_layers *paired, lw_inputs *inputs,
                         lw_error *err) {
    if (!paired || !inputs->test) return lw_fail_memory(err);
    lw_notes_extend(&paired->notes, train->notes);
    lw_notes_extend(&paired->notes, test->notes);
    for (int64_t i = 0; i < train->count; i++) {
        const lw_array *partner;
        LW_TRY(find_partner(train, i, test, &partner, err));
        LW_TRY(pair_layer(&train->items[i], partner, settings.drop_missing_columns, paired, inputs,
                          err));
    }
    settings.drop_missing_columns = false;
    LW_TRY(lw_dataset_prepare(paired, labels, NULL, &settings, &inputs->train, err));
    if (inputs->train.rows < FEWEST_ROWS)
        return lw_fail_in(err, LW_ERR_DATA, train->items[0].array->file,
                          "error bars need at least %d training rows, and there are %" PRId64,
                          FEWEST_ROWS, inputs->train.rows);
    return list_complete(inputs, settings.drop_missing, err);
}

lw_status lw_inputs_prepare(const lw_layers *train, const lw_array *labels, const lw_layers *test,
                            const lw_dataset_settings *settings, lw_inputs *inputs, lw_error *err) {
    *inputs = (lw_inputs){0};
    if (!train || !test || train->count == 0 || test->count == 0)
        return lw_fail(err, LW_ERR_DATA, "error bars need training rows and test rows");
    lw_layers *paired = lw_layers_create();
    inputs->test = lw_layers_create();
    lw_status status = prepare(train, labels, test, *settings, paired, inputs, err);
    lw_layers_free(paired);
    return status;
}

/* `rows` may be NULL for all. */
static lw_status read_rows(const lw_layer *layer, const char *kind, const int64_t *rows,
                           lw_matrix out, lw_error *err) {
    lw_cells cells;
    lw_phrase what;
    snprintf(what.text, sizeof what.text, "%s layer '%.200s'", kind, layer->name);
    LW_TRY(lw_cells_open(&cells, layer->array, err));
    lw_status status = lw_missing_refuse(&cells, rows, out.rows, what.text, err);
    if (status == LW_OK && rows) lw_cells_gather(&cells, rows, 0, out);
    if (status == LW_OK && !rows) lw_cells_read(&cells, 0, 0, out);
    lw_cells_close(&cells);
    return status;
}

lw_status lw_inputs_load(const lw_inputs *inputs, int64_t layer, lw_local_fit *fit, lw_error *err) {
    const lw_layer *train = &inputs->train.layers->items[layer];
    int64_t features = train->array->columns;
    lw_pool *pool = &fit->pool;
    fit->x = lw_matrix_raw(pool, LW_FLOAT64, inputs->train.rows, features);
    fit->test.x = lw_matrix_raw(pool, LW_FLOAT64, inputs->complete_count, features);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(read_rows(train, "training", NULL, fit->x, err));
    LW_TRY(read_rows(&inputs->test->items[layer], "test", inputs->complete, fit->test.x, err));

    lw_statistics found = lw_statistics_of(fit->x, pool);
    if (pool->failed) return lw_fail_memory(err);
    double largest = 0, *factors = found.deviations;
    bool standardize = fit->settings->standardize;
    for (int64_t j = 0; j < features; j++) largest = fmax(largest, found.deviations[j]);
    fit->unit = standardize || largest < DBL_MIN ? 1 : ldexp(1, ilogb(largest));
    if (standardize) lw_statistics_factors(&found, 1, factors);
    for (int64_t j = 0; !standardize && j < features; j++) factors[j] = 1 / fit->unit;
    lw_scale_columns(fit->x, fit->x, found.means, factors, FARTHEST);
    lw_scale_columns(fit->test.x, fit->test.x, found.means, factors, FARTHEST);
    return LW_OK;
}
