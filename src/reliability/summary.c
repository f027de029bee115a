#include "reliability/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { NAMED_ROWS = 5 };

static json_t *far_warning(const lw_estimates *test) {
    LW_LOCAL_TEXT(rows);
    for (int64_t i = 0, named = 0; i < test->rows && named < NAMED_ROWS; i++)
        if (test->far[i]) lw_text_format(&rows, "%s%" PRId64, named++ ? ", " : "", i + 1);
    bool one = test->far_count == 1;
    if (rows.failed) return NULL;
    return lw_json_format("%" PRId64 " test %s far from all training rows (row%s %s%s, "
                          "counted from 1); the data say little there, so the variance "
                          "is large and the mean a guess",
                          test->far_count, one ? "row lies" : "rows lie", one ? "" : "s", rows.data,
                          test->far_count > NAMED_ROWS ? ", ..." : "");
}

static void warn(const lw_reliability_run *run, const lw_layer_estimates *layer, json_t *warnings,
                 bool *failed) {
    if (layer->test.far_count > 0) lw_json_add(warnings, far_warning(&layer->test), failed);
    if (layer->truncated > 0)
        lw_json_add(
            warnings,
            lw_json_format("%" PRId64 " test rows have more neighbours with some weight than "
                           "the %" PRId64 " that were used; --neighbors all uses every one, "
                           "at a cost that grows with their square",
                           layer->truncated, run->settings.neighbours),
            failed);
    if (layer->validation_error >= 0.95)
        lw_json_add(warnings,
                    json_string("on training rows that are left out, the estimates are hardly "
                                "better than the labels' mean, if at all"),
                    failed);
}

static void describe_evaluation(const lw_reliability_run *run, const lw_evaluation *found,
                                json_t *into, bool *failed) {
    bool on_test = run->truth.known, of_predictions = on_test && run->predictions.known;
    bool classes = run->task.has_classes;
    double shares[LW_KEPT_SHARES];
    for (int i = 0; i < LW_KEPT_SHARES; i++) shares[i] = (i + 1.0) / LW_KEPT_SHARES;
    lw_json_set(into, "on", json_string(on_test ? "test" : "training"), failed);
    lw_json_set(into, "of", json_string(of_predictions ? "predictions" : "estimates"), failed);
    lw_json_set(into, "rows", json_integer(found->rows), failed);
    lw_json_set(into, "error", lw_json_real(found->error), failed);
    lw_json_set(into, "kept", lw_json_reals(shares, LW_KEPT_SHARES), failed);
    lw_json_set(into, "error_kept", lw_json_reals(found->by_uncertainty.errors, LW_KEPT_SHARES),
                failed);
    lw_json_set(into, classes ? "auroc" : "coverage",
                lw_json_real(classes ? found->by_uncertainty.auroc : found->coverage), failed);
    if (!classes) lw_json_set(into, "coverage_90", lw_json_real(found->coverage_90), failed);
    if (!classes || of_predictions) return;
    lw_json_set(into, "error_kept_by_p_value",
                lw_json_reals(found->by_p_value.errors, LW_KEPT_SHARES), failed);
    lw_json_set(into, "auroc_by_p_value", lw_json_real(found->by_p_value.auroc), failed);
}

/* Where a layer's values for each test row go: into a JSON object, or else into arrays whose names
 * start with `layer` and `dot`. */
typedef struct {
    lw_result *result;
    json_t *object;
    const char *layer, *dot;
} row_sink;

static const char *array_name(const row_sink *to, const char *key) {
    return lw_pool_format(&to->result->arrays->pool, "%s%s%s", to->layer, to->dot, key);
}

static void put_numbers(const row_sink *to, const char *key, lw_matrix values,
                        const lw_labels *labels) {
    if (to->object) {
        lw_json_set(to->object, key, lw_result_rows(to->result, values), &to->result->failed);
        return;
    }
    const char *name = array_name(to, key);
    lw_array *array =
        lw_result_add_array(to->result, name, LW_FLOAT64, values.rows, values.columns);
    if (array)
        memcpy((void *)array->data, values.data, values.rows * values.columns * sizeof(double));
    if (!array || values.columns == 1) return;
    const char **names = LW_NEW(&array->pool, const char *, values.columns);
    for (int64_t j = 0; names && j < values.columns; j++)
        names[j] = lw_pool_format(&array->pool, "%s_%s", name, labels->names[j]);
    array->column_names = names;
    to->result->failed |= array->pool.failed;
}

static void put_classes(const row_sink *to, const lw_estimates *test, const lw_labels *labels) {
    const char **names = lw_allocate(test->rows, sizeof *names);
    for (int64_t i = 0; names && i < test->rows; i++)
        names[i] = test->classes[i] == LW_UNSEEN_CLASS ? NULL : labels->names[test->classes[i]];
    if (!names)
        to->result->failed = true;
    else if (to->object)
        lw_json_set(to->object, "predicted", lw_result_strings(to->result, names, test->rows),
                    &to->result->failed);
    else
        lw_result_add_texts(to->result, array_name(to, "predicted"), names, test->rows);
    free((void *)names);
}

static void put_rows(const lw_reliability_run *run, const lw_estimates *test, row_sink to) {
    const lw_labels *labels = run->task.labels;
    put_numbers(&to, "mean", test->mean, labels);
    put_numbers(&to, "variance", test->variance, labels);
    if (run->task.has_classes) {
        put_classes(&to, test, labels);
        put_numbers(&to, "p_value", lw_matrix_over(test->p_values, LW_FLOAT64, test->rows, 1),
                    labels);
    }
    if (run->predictions.known)
        put_numbers(&to, "distrust", lw_matrix_over(test->uncertainty, LW_FLOAT64, test->rows, 1),
                    labels);
    if (to.object) {
        json_t *far = lw_json_set(to.object, "far", json_array(), &to.result->failed);
        for (int64_t i = 0; i < test->rows; i++)
            lw_json_add(far, json_boolean(test->far[i]), &to.result->failed);
    } else {
        lw_array *far =
            lw_result_add_array(to.result, array_name(&to, "far"), LW_BOOL, test->rows, 1);
        if (far) memcpy((void *)far->data, test->far, test->rows);
    }
}

/* The top of the result repeats all of the best layer but its name, size and validation error. */
static void describe_layer(const lw_reliability_run *run, int64_t index, bool is_best,
                           json_t *layers, lw_result *result) {
    static const char *const scalings[] = {
        [LW_UNSCALED] = "none", [LW_STANDARDIZED] = "standard", [LW_CAPPED] = "capped"};
    const lw_layer *source = &run->inputs.train.layers->items[index];
    const lw_layer_estimates *layer = &run->layers[index];
    bool *failed = &result->failed;
    json_t *into = lw_json_add(layers, json_object(), failed), *shared = json_object();
    lw_json_set(into, "name", lw_json_string(source->name), failed);
    lw_json_set(into, "features", json_integer(source->array->columns), failed);
    lw_json_set(into, "validation_error", lw_json_real(layer->validation_error), failed);
    lw_json_set(shared, "scale", json_string(scalings[layer->scaling]), failed);
    lw_json_set(shared, "sigma", lw_json_real(layer->width), failed);
    lw_json_set(shared, "lambda", lw_json_real(layer->lambda), failed);
    lw_json_set(shared, "locality", lw_json_real(layer->locality), failed);
    if (shared) put_rows(run, &layer->test, (row_sink){result, shared});
    describe_evaluation(run, &layer->evaluation,
                        lw_json_set(shared, "evaluation", json_object(), failed), failed);
    warn(run, layer, lw_json_set(shared, "warnings", json_array(), failed), failed);
    if (is_best) *failed |= json_object_update(result->json, shared) != 0;
    *failed |= json_object_update(into, shared) != 0;
    json_decref(shared);
}

static void describe_task(const lw_reliability_run *run, lw_result *result) {
    const lw_labels *labels = run->task.labels;
    static const char *const methods[] = {"gp", "parzen", "lrde", "ridge"};
    lw_result_set(result, "method", json_string(methods[run->settings.method]));
    lw_result_set(result, "task", json_string(lw_task_name(labels->task)));
    lw_result_set(result, "labels_read_as", lw_json_string(labels->description));
    lw_result_set(result, "training_rows", json_integer(labels->rows));
    lw_result_set(result, "test_rows", json_integer(run->inputs.test_rows));
    if (!run->task.has_classes) return;
    lw_result_set(result, "classes", lw_result_strings(result, labels->names, labels->columns));
    int64_t unseen = 0;
    for (int64_t i = 0; run->truth.known && i < run->inputs.test_rows; i++)
        unseen += run->truth.classes[i] == LW_UNSEEN_CLASS;
    if (unseen > 0)
        lw_result_note(result,
                       "%" PRId64 " test labels name a class that no training row has, and count "
                       "as mistakes",
                       unseen);
}

void lw_reliability_summarise(const lw_reliability_run *run, lw_result *result) {
    const lw_layers *sources = run->inputs.train.layers;
    int64_t best = 0;
    for (int64_t i = 0; i < sources->count; i++)
        if (run->layers[i].validation_error < run->layers[best].validation_error) best = i;
    lw_result_notes(result, sources->notes);
    describe_task(run, result);
    lw_result_set(result, "best", lw_json_string(sources->items[best].name));
    json_t *layers = json_array();
    for (int64_t i = 0; i < sources->count; i++) describe_layer(run, i, i == best, layers, result);
    lw_result_set(result, "layers", layers);

    put_rows(run, &run->layers[best].test, (row_sink){result, NULL, "", ""});
    for (int64_t i = 0; sources->count > 1 && i < sources->count; i++)
        put_rows(run, &run->layers[i].test, (row_sink){result, NULL, sources->items[i].name, "."});
}
