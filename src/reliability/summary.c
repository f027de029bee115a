#include "reliability/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "data/cells.h"

enum { NAMED_ROWS = 5 };

/* What the top of the result repeats of the best layer. */
static const char *const LIFTED[] = {"mean",     "variance",   "predicted", "p_value",
                                     "distrust", "far",        "sigma",     "lambda",
                                     "locality", "evaluation", "warnings"};

static json_t *rows_as_json(lw_matrix m, bool *failed) {
    if (m.columns == 1) return lw_json_reals(m.data, m.rows);
    json_t *rows = json_array();
    for (int64_t i = 0; i < m.rows; i++)
        lw_json_add(rows, lw_json_reals(lw_matrix_row(m, i), m.columns), failed);
    return rows;
}

static const char *class_name(const lw_local_task *task, int64_t class) {
    return class == LW_UNSEEN_CLASS ? NULL : task->labels->names[class];
}

static void describe_rows(const lw_reliability_study *study, const lw_outcome *test, json_t *into,
                          bool *failed) {
    lw_json_set(into, "mean", rows_as_json(test->mean, failed), failed);
    lw_json_set(into, "variance", rows_as_json(test->variance, failed), failed);
    if (study->task.has_classes) {
        json_t *predicted = lw_json_set(into, "predicted", json_array(), failed);
        for (int64_t i = 0; i < test->rows; i++)
            lw_json_add(predicted, lw_json_string(class_name(&study->task, test->classes[i])),
                        failed);
        lw_json_set(into, "p_value", lw_json_reals(test->p_values, test->rows), failed);
    }
    if (study->predictions.known)
        lw_json_set(into, "distrust", lw_json_reals(test->doubt, test->rows), failed);
    json_t *far = lw_json_set(into, "far", json_array(), failed);
    for (int64_t i = 0; i < test->rows; i++) lw_json_add(far, json_boolean(test->far[i]), failed);
}

static json_t *far_warning(const lw_outcome *test) {
    lw_text rows = {0};
    for (int64_t i = 0, named = 0; i < test->rows && named < NAMED_ROWS; i++)
        if (test->far[i]) lw_text_format(&rows, "%s%" PRId64, named++ ? ", " : "", i + 1);
    bool one = test->far_count == 1;
    json_t *warning =
        rows.failed ? NULL
                    : lw_json_format("%" PRId64 " test %s far from all training rows (row%s %s%s, "
                                     "counted from 1); the data say little there, so the variance "
                                     "is large and the mean a guess",
                                     test->far_count, one ? "row lies" : "rows lie", one ? "" : "s",
                                     rows.data, test->far_count > NAMED_ROWS ? ", ..." : "");
    free(rows.data);
    return warning;
}

static void warn(const lw_reliability_study *study, const lw_layer_outcome *layer, json_t *warnings,
                 bool *failed) {
    if (layer->test.far_count > 0) lw_json_add(warnings, far_warning(&layer->test), failed);
    if (layer->crowded > 0)
        lw_json_add(
            warnings,
            lw_json_format("%" PRId64 " test rows have more neighbours with some weight than "
                           "the %" PRId64 " that were used; --neighbors all uses every one, "
                           "at a cost that grows with their square",
                           layer->crowded, study->settings.neighbours),
            failed);
    if (layer->validation_error >= 0.95)
        lw_json_add(warnings,
                    json_string("on training rows that are left out, the estimates are hardly "
                                "better than the labels' mean, if at all"),
                    failed);
}

static void evaluate(const lw_reliability_study *study, const lw_layer_outcome *layer, json_t *into,
                     bool *failed) {
    bool on_test = study->truth.known;
    lw_json_set(into, "on", json_string(on_test ? "test" : "training"), failed);
    lw_json_set(into, "of",
                json_string(on_test && study->predictions.known ? "predictions" : "estimates"),
                failed);
    if (on_test)
        lw_outcome_evaluate(&study->task, &layer->test, &study->truth, &study->predictions, into,
                            failed);
    else
        lw_outcome_evaluate(&study->task, &layer->held, &layer->held_labels, &(lw_answers){0}, into,
                            failed);
}

static void describe_layer(const lw_reliability_study *study, int64_t index, json_t *into,
                           bool *failed) {
    const lw_layer *source = &study->inputs.train.layers->items[index];
    const lw_layer_outcome *layer = &study->layers[index];
    lw_json_set(into, "name", lw_json_string(source->name), failed);
    lw_json_set(into, "features", json_integer(source->array->columns), failed);
    lw_json_set(into, "sigma", lw_json_real(layer->width), failed);
    lw_json_set(into, "lambda", lw_json_real(layer->lambda), failed);
    lw_json_set(into, "locality", lw_json_real(layer->locality), failed);
    lw_json_set(into, "validation_error", lw_json_real(layer->validation_error), failed);
    describe_rows(study, &layer->test, into, failed);
    evaluate(study, layer, lw_json_set(into, "evaluation", json_object(), failed), failed);
    warn(study, layer, lw_json_set(into, "warnings", json_array(), failed), failed);
}

/* The arrays of one layer, whose names start with `prefix`. */
typedef struct {
    const lw_local_task *task;
    lw_layers *arrays;
    const char *prefix;
    int64_t rows;
} columns;

static lw_status add_array(const columns *to, const char *key, lw_type type, int64_t width,
                           lw_array **array, void **data, lw_error *err) {
    const char *name =
        !to->prefix ? NULL : lw_pool_format(&to->arrays->pool, "%s%s", to->prefix, key);
    if (!name) return lw_fail_memory(err);
    LW_TRY(
        lw_array_create(type, width > 1 ? 2 : 1, (int64_t[]){to->rows, width}, array, data, err));
    return lw_layers_take(to->arrays, name, *array, err);
}

static lw_status add_numbers(const columns *to, const char *key, const double *values,
                             int64_t width, lw_error *err) {
    lw_array *array;
    void *data;
    LW_TRY(add_array(to, key, LW_FLOAT64, width, &array, &data, err));
    memcpy(data, values, to->rows * width * sizeof *values);
    if (width == 1) return LW_OK;
    const char **names = LW_NEW(&array->pool, const char *, width);
    for (int64_t j = 0; names && j < width; j++)
        names[j] =
            lw_pool_format(&array->pool, "%s%s_%s", to->prefix, key, to->task->labels->names[j]);
    array->column_names = names;
    return array->pool.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status add_classes(const columns *to, const int64_t *classes, lw_error *err) {
    lw_array *array;
    void *data;
    LW_TRY(add_array(to, "predicted", LW_TEXT, 1, &array, &data, err));
    for (int64_t i = 0; i < to->rows; i++) {
        const char *name = class_name(to->task, classes[i]);
        ((const char **)data)[i] = lw_pool_format(&array->pool, "%s", name ? name : "");
    }
    return array->pool.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status add_columns(const lw_reliability_study *study, const lw_outcome *test,
                             const char *prefix, lw_layers *arrays, lw_error *err) {
    if (!prefix) return lw_fail_memory(err);
    columns to = {&study->task, arrays, prefix, test->rows};
    LW_TRY(add_numbers(&to, "mean", test->mean.data, test->mean.columns, err));
    LW_TRY(add_numbers(&to, "variance", test->variance.data, test->variance.columns, err));
    if (study->task.has_classes) {
        LW_TRY(add_classes(&to, test->classes, err));
        LW_TRY(add_numbers(&to, "p_value", test->p_values, 1, err));
    }
    if (study->predictions.known) LW_TRY(add_numbers(&to, "distrust", test->doubt, 1, err));
    lw_array *array;
    void *data;
    LW_TRY(add_array(&to, "far", LW_BOOL, 1, &array, &data, err));
    memcpy(data, test->far, test->rows);
    return LW_OK;
}

static void describe_task(const lw_reliability_study *study, lw_result *result) {
    const lw_labels *labels = study->task.labels;
    lw_result_set(result, "method", json_copy(json_object_get(result->settings, "method")));
    lw_result_set(result, "task", json_string(lw_task_name(labels->task)));
    lw_result_set(result, "labels_read_as", lw_json_string(labels->reading));
    lw_result_set(result, "training_rows", json_integer(labels->rows));
    lw_result_set(result, "test_rows", json_integer(study->inputs.test_rows));
    if (!study->task.has_classes) return;
    json_t *classes = lw_result_set(result, "classes", json_array());
    for (int64_t c = 0; c < labels->columns; c++)
        lw_json_add(classes, lw_json_string(labels->names[c]), &result->failed);
    int64_t unseen = 0;
    for (int64_t i = 0; study->truth.known && i < study->inputs.test_rows; i++)
        unseen += study->truth.classes[i] == LW_UNSEEN_CLASS;
    if (unseen > 0)
        lw_result_note(result,
                       "%" PRId64 " test labels name a class that no training row has, and count "
                       "as mistakes",
                       unseen);
}

lw_status lw_reliability_summarise(const lw_reliability_study *study, lw_result *result,
                                   lw_error *err) {
    const lw_layers *sources = study->inputs.train.layers;
    int64_t best = 0;
    lw_result_notes(result, sources->notes);
    describe_task(study, result);
    json_t *layers = json_array();
    for (int64_t i = 0; i < sources->count; i++) {
        describe_layer(study, i, lw_json_add(layers, json_object(), &result->failed),
                       &result->failed);
        if (study->layers[i].validation_error < study->layers[best].validation_error) best = i;
    }
    lw_result_set(result, "best", lw_json_string(sources->items[best].name));
    for (int i = 0; i < LW_COUNT(LIFTED); i++) {
        json_t *value = json_object_get(json_array_get(layers, best), LIFTED[i]);
        if (value) lw_result_set(result, LIFTED[i], json_incref(value));
    }
    lw_result_set(result, "layers", layers);

    lw_layers *arrays = result->arrays;
    LW_TRY(add_columns(study, &study->layers[best].test, "", arrays, err));
    for (int64_t i = 0; sources->count > 1 && i < sources->count; i++)
        LW_TRY(add_columns(study, &study->layers[i].test,
                           lw_pool_format(&arrays->pool, "%s.", sources->items[i].name), arrays,
                           err));
    return LW_OK;
}
