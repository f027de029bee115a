#include "reliability/inputs.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "data/missing.h"
#include "data/names/join.h"
#include "data/rows/axis.h"
#include "kernel/ridge/units.h"

enum { FEWEST_ROWS = 4 };

/* Test features are cut off here, far beyond the training rows, so that squares fit a float. */
static const double FARTHEST = 1e12;

void lw_inputs_free(lw_inputs *inputs) {
    lw_dataset_free(&inputs->train);
    lw_layers_free(inputs->test);
    lw_array_free(inputs->test_labels);
    lw_array_free(inputs->predictions);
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

/* Leaves out the columns in which the test rows have a missing value. */
static lw_status drop_columns(lw_layer *layer, lw_array **test, lw_notes *notes, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t total = layer->array->columns, count = 0, *kept = LW_NEW(&pool, int64_t, total);
    bool *missing = LW_NEW(&pool, bool, total);
    if (pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_missing_mark_array(*test, NULL, missing, err));
    for (int64_t j = 0; j < total; j++)
        if (!missing[j]) kept[count++] = j;
    if (count == total) return LW_OK;
    if (count == 0)
        return lw_fail_in(
            err, LW_ERR_DATA, layer->array->file,
            "every feature of layer '%s' has a missing value; try --drop-missing instead",
            layer->name);
    lw_note(notes,
            "dropped %" PRId64 " of %" PRId64
            " features of '%s' for missing values in the test rows",
            total - count, total, layer->name);
    LW_TRY(lw_axis_keep_columns(&layer->array, kept, count, err));
    return lw_axis_keep_columns(test, kept, count, err);
}

/* Adds the test rows of one layer, with the features of its training rows. */
static lw_status pair_layer(int64_t index, const lw_layers *test, bool drop, lw_inputs *inputs,
                            lw_error *err) {
    lw_layers *train = inputs->train.layers;
    lw_layer *layer = &train->items[index];
    const lw_array *partner;
    LW_LOCAL_ARRAY(array);
    LW_TRY(find_partner(train, index, test, &partner, err));
    array = lw_array_hold(partner);
    lw_phrase source = lw_array_title(layer->array, "the training table");
    LW_TRY(lw_schema_apply(&inputs->train.schemas[index], source.text, &array, &train->notes, err));
    if (layer->array->columns != array->columns)
        return lw_fail_in(err, LW_ERR_DATA, array->file,
                          "layer '%s' has %" PRId64 " features in %s, but %" PRId64
                          " in the test rows; both need the same",
                          layer->name, layer->array->columns,
                          lw_array_title(layer->array, "the training rows").text, array->columns);
    if (drop) LW_TRY(drop_columns(layer, &array, &train->notes, err));
    return lw_layers_add(inputs->test, layer->name, array, err);
}

/* Puts the test layers, and the answers to them, in one order of rows. */
static lw_status join_test_rows(lw_inputs *inputs, lw_error *err) {
    lw_layers *test = inputs->test;
    const lw_labels *labels = &inputs->train.labels;
    lw_array **answers[] = {&inputs->test_labels, &inputs->predictions};
    lw_join_member *members =
        LW_NEW(&inputs->pool, lw_join_member, test->count + LW_COUNT(answers));
    if (!members) return lw_fail_memory(err);
    for (int64_t i = 0; i < test->count; i++)
        members[i] = (lw_join_member){&test->items[i].array, "the test rows"};
    for (int k = 0; k < LW_COUNT(answers); k++) {
        members[test->count + k] =
            (lw_join_member){answers[k], k ? "the predictions" : "the test labels"};
        if (*answers[k]) LW_TRY(lw_frame_drop_ids(answers[k], err));
        LW_TRY(lw_columns_follow((lw_names){labels->names, labels->columns}, "the training labels",
                                 answers[k], err));
    }
    LW_TRY(lw_rows_join(members, test->count + LW_COUNT(answers), NULL, NULL,
                        &inputs->train.layers->notes, err));
    inputs->test_rows = test->items[0].array->rows;
    for (const lw_layer *layer = test->items; layer < test->items + test->count; layer++)
        if (layer->array->rows != inputs->test_rows)
            return lw_fail_in(err, LW_ERR_DATA, layer->array->file,
                              "test layer '%s' has %" PRId64 " rows, but '%s' has %" PRId64,
                              layer->name, layer->array->rows, test->items[0].name,
                              inputs->test_rows);
    return LW_OK;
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

/* Among the listed `rows` of every layer, or the first `count` if that is NULL. */
static lw_status refuse_missing(const lw_layers *layers, const char *kind, const int64_t *rows,
                                int64_t count, lw_error *err) {
    for (const lw_layer *layer = layers->items; layer < layers->items + layers->count; layer++) {
        lw_cells cells;
        lw_phrase what;
        snprintf(what.text, sizeof what.text, "%s layer '%.200s'", kind, layer->name);
        LW_TRY(lw_cells_open(&cells, layer->array, err));
        lw_status status = lw_missing_refuse(&cells, rows, count, what.text, err);
        lw_cells_close(&cells);
        LW_TRY(status);
    }
    return LW_OK;
}

lw_status lw_inputs_prepare(const lw_layers *train, const lw_array *labels, const lw_layers *test,
                            const lw_reliability_settings *settings, lw_inputs *inputs,
                            lw_error *err) {
    *inputs = (lw_inputs){.test_labels = lw_array_hold(settings->test_labels),
                          .predictions = lw_array_hold(settings->predictions)};
    if (!train || !test || train->count == 0 || test->count == 0)
        return lw_fail(err, LW_ERR_DATA, "error bars need training rows and test rows");
    if (!(inputs->test = lw_layers_create())) return lw_fail_memory(err);
    lw_dataset_settings rules = settings->data;
    rules.any_order = true;
    LW_TRY(lw_dataset_prepare(train, labels, NULL, &rules, &inputs->train, err));
    lw_notes_extend(&inputs->train.layers->notes, test->notes);
    if (inputs->train.rows < FEWEST_ROWS)
        return lw_fail_in(err, LW_ERR_DATA, train->items[0].array->file,
                          "error bars need at least %d training rows, and there are %" PRId64,
                          FEWEST_ROWS, inputs->train.rows);
    for (int64_t i = 0; i < train->count; i++)
        LW_TRY(pair_layer(i, test, rules.drop_missing_columns, inputs, err));
    LW_TRY(join_test_rows(inputs, err));
    LW_TRY(list_complete(inputs, rules.drop_missing, err));
    LW_TRY(refuse_missing(inputs->train.layers, "training", NULL, inputs->train.rows, err));
    return refuse_missing(inputs->test, "test", inputs->complete, inputs->complete_count, err);
}

/* `rows` may be NULL for all. */
static lw_status read_rows(const lw_layer *layer, const int64_t *rows, lw_matrix out,
                           lw_error *err) {
    lw_cells cells;
    LW_TRY(lw_cells_open(&cells, layer->array, err));
    if (rows) lw_cells_gather(&cells, rows, 0, out);
    if (!rows) lw_cells_read(&cells, 0, 0, out);
    lw_cells_close(&cells);
    return LW_OK;
}

lw_status lw_inputs_load(const lw_inputs *inputs, int64_t layer, lw_local_fit *fit, lw_error *err) {
    const lw_layer *train = &inputs->train.layers->items[layer];
    int64_t features = train->array->columns;
    lw_pool *pool = &fit->pool;
    fit->x = lw_matrix_raw(pool, LW_FLOAT64, inputs->train.rows, features);
    fit->test.x = lw_matrix_raw(pool, LW_FLOAT64, inputs->complete_count, features);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(read_rows(train, NULL, fit->x, err));
    LW_TRY(read_rows(&inputs->test->items[layer], inputs->complete, fit->test.x, err));

    lw_statistics found = lw_statistics_of(fit->x, pool);
    double *factors = LW_NEW(pool, double, features);
    lw_ridge_request request = lw_local_fit_request(fit);
    if (pool->failed) return lw_fail_memory(err);
    const lw_reliability_settings *settings = fit->settings;
    fit->scaling = settings->standardize ? LW_STANDARDIZED : LW_UNSCALED;
    if (!settings->standardize && !settings->unscaled && isnan(settings->width))
        LW_TRY(lw_ridge_choose_scaling(fit->x, &found, LW_SQUARED_EUCLIDEAN, &request, fit->job,
                                       &fit->scaling, err));
    fit->unit = lw_ridge_factors(&found, fit->scaling, factors);
    lw_scale_columns(fit->x, fit->x, found.means, factors, FARTHEST);
    lw_scale_columns(fit->test.x, fit->test.x, found.means, factors, FARTHEST);
    return LW_OK;
}
