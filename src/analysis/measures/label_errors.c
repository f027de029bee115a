#include "analysis/measures/label_errors.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"

enum { MOST_SUSPECTS = 10000 };

/* A numeric label is suspect from this many times the root mean square of the residuals. */
static const double FAR_OFF = 3;

lw_status lw_row_array_add(const lw_run_input *input, const char *layer, const char *name,
                           lw_type type, int64_t columns, void **data, lw_error *err) {
    lw_result *result = input->result;
    int64_t shape[] = {input->subsample->data->rows, columns};
    const char *key = layer ? lw_pool_format(&result->arrays->pool, "%s.%s", layer, name) : name;
    if (!key) return lw_fail_memory(err);
    LW_TRY(lw_memory_check((double)shape[0] * (double)columns * (double)lw_type_size(type),
                           "a result for every row", "choose fewer --layers", err));
    lw_array *array;
    LW_TRY(lw_array_create(type, columns ? 2 : 1, shape, &array, data, err));
    return lw_layers_take(result->arrays, key, array, err);
}

lw_status lw_label_errors_begin(lw_label_errors *errors, const lw_run_input *input, int64_t layer,
                                lw_pool *pool, lw_error *err) {
    const lw_labels *labels = &input->subsample->data->labels;
    const lw_targets *targets = &input->subsample->targets;
    *errors = (lw_label_errors){.input = input,
                                .has_signal = input->verdict->layers[layer].signal,
                                .column_of = LW_NEW(pool, int64_t, labels->columns),
                                .suspects = LW_NEW(pool, lw_suspect, labels->rows),
                                .wrong = LW_NEW(pool, double, labels->columns),
                                .seen = LW_NEW(pool, double, labels->columns)};
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t j = 0; j < labels->columns; j++) errors->column_of[j] = -1;
    for (int64_t j = 0; j < targets->y.columns; j++) errors->column_of[targets->columns[j]] = j;
    if (!input->suspects) return LW_OK;
    return lw_row_array_add(input, input->subsample->data->layers->items[layer].name, "denoised",
                            labels->classes ? LW_INT64 : LW_FLOAT64,
                            labels->classes ? 0 : labels->columns, &errors->denoised, err);
}

static double value_of(const lw_label_errors *errors, const double *predicted, int64_t column) {
    return lw_targets_value(&errors->input->subsample->targets, column, predicted[column]);
}

static void check_class(lw_label_errors *errors, int64_t row, const double *predicted,
                        bool counts) {
    const lw_targets *targets = &errors->input->subsample->targets;
    int64_t label = errors->input->subsample->data->labels.classes[row],
            own = errors->column_of[label], top = own;
    /* A class that the sample lacks cannot be judged, and keeps its label. */
    for (int64_t j = 0; own >= 0 && j < targets->y.columns; j++)
        if (value_of(errors, predicted, j) > value_of(errors, predicted, top)) top = j;
    if (errors->denoised)
        ((int64_t *)errors->denoised)[row] = own < 0 ? label : targets->columns[top];
    if (own < 0) return;
    errors->seen[label] += counts;
    errors->wrong[label] += counts && top != own;
    if (top != own)
        errors->suspects[errors->count++] =
            (lw_suspect){row, targets->columns[top], 0,
                         value_of(errors, predicted, top) - value_of(errors, predicted, own)};
}

static void check_values(lw_label_errors *errors, int64_t row, const double *predicted,
                         bool counts) {
    const lw_labels *labels = &errors->input->subsample->data->labels;
    const lw_targets *targets = &errors->input->subsample->targets;
    lw_suspect *suspect = &errors->suspects[errors->count++];
    double largest = -1;
    suspect->row = row;
    for (int64_t label = 0; label < labels->columns; label++) {
        int64_t j = errors->column_of[label];
        double given = lw_labels_value(labels, row, label);
        double value = j < 0 ? given : value_of(errors, predicted, j);
        if (errors->denoised) ((double *)errors->denoised)[row * labels->columns + label] = value;
        if (j < 0) continue;
        double square = pow((given - value) / targets->scales[j], 2);
        suspect->score += square;
        if (square > largest) largest = square, suspect->choice = label, suspect->predicted = value;
        errors->wrong[label] += counts * square;
        errors->seen[label] += counts * pow((given - targets->means[j]) / targets->scales[j], 2);
    }
}

void lw_label_errors_row(lw_label_errors *errors, int64_t row, const double *predicted,
                         bool sampled) {
    /* With groups, only the sample's rows were predicted without their group. */
    const lw_run_input *input = errors->input;
    bool counts = sampled || input->all_rows_alike;
    (input->subsample->data->labels.classes ? check_class : check_values)(errors, row, predicted,
                                                                          counts);
}

static int by_score(const void *first, const void *second) {
    const lw_suspect *a = first, *b = second;
    if (a->score != b->score) return a->score < b->score ? 1 : -1;
    return (a->row > b->row) - (a->row < b->row);
}

/* Turns the scores of numeric labels into multiples of the usual residual, and keeps the far ones.
 */
static void keep_far_rows(lw_label_errors *errors) {
    double mean =
        1e-12 / (double)errors->input->subsample->rows.count; /* exact fits have no suspects */
    int64_t kept = 0;
    for (int64_t i = 0; i < errors->count; i++)
        mean += errors->suspects[i].score / (double)errors->count;
    for (int64_t i = 0; i < errors->count; i++) {
        errors->suspects[i].score = sqrt(errors->suspects[i].score / mean);
        if (errors->suspects[i].score > FAR_OFF) errors->suspects[kept++] = errors->suspects[i];
    }
    errors->count = kept;
}

static void add_suspect(const lw_run_input *input, const lw_suspect *suspect, json_t *object,
                        bool *failed) {
    const lw_labels *labels = &input->subsample->data->labels;
    lw_json_set(object, "row", json_integer(lw_subsample_origin(input->subsample, suspect->row)),
                failed);
    if (labels->classes) {
        lw_json_set(object, "label", lw_json_string(labels->names[labels->classes[suspect->row]]),
                    failed);
        lw_json_set(object, "predicted", lw_json_string(labels->names[suspect->choice]), failed);
    } else {
        lw_json_set(object, "target", lw_json_string(labels->names[suspect->choice]), failed);
        lw_json_set(object, "label",
                    lw_json_real(lw_labels_value(labels, suspect->row, suspect->choice)), failed);
        lw_json_set(object, "predicted", lw_json_real(suspect->predicted), failed);
    }
    lw_json_set(object, "score", lw_json_real(suspect->score), failed);
}

void lw_label_errors_end(lw_label_errors *errors, json_t *entry, bool *failed) {
    const lw_run_input *input = errors->input;
    const lw_labels *labels = &input->subsample->data->labels;
    if (input->class_errors) {
        for (int64_t j = 0; j < labels->columns; j++) errors->wrong[j] /= errors->seen[j];
        lw_json_set(entry, "class_errors", lw_json_reals(errors->wrong, labels->columns), failed);
    }
    if (!input->suspects) return;
    if (!labels->classes) keep_far_rows(errors);
    if (!errors->has_signal) errors->count = 0;
    qsort(errors->suspects, errors->count, sizeof *errors->suspects, by_score);
    lw_json_set(entry, "suspect_count", json_integer(errors->count), failed);
    json_t *list = lw_json_set(entry, "suspects", json_array(), failed);
    for (int64_t i = 0; i < LW_MIN(errors->count, MOST_SUSPECTS); i++)
        add_suspect(input, &errors->suspects[i], lw_json_add(list, json_object(), failed), failed);
}
