#include "analysis/measures/judge.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"

enum { MOST_SUSPECTS = 10000 };

/* A numeric label is suspect from this many times the root mean square of the residuals. */
static const double FAR_OFF = 3;

lw_status lw_result_row_array(const lw_study *study, lw_result *result, const char *layer,
                              const char *name, lw_type type, int64_t columns, void **data,
                              lw_error *err) {
    int64_t shape[] = {study->data.rows, columns};
    const char *key = layer ? lw_pool_format(&result->arrays->pool, "%s.%s", layer, name) : name;
    if (!key) return lw_fail_memory(err);
    LW_TRY(lw_memory_check((double)shape[0] * (double)columns * (double)lw_type_size(type),
                           "a result for every row", "choose fewer --layers", err));
    lw_array *array;
    LW_TRY(lw_array_create(type, columns ? 2 : 1, shape, &array, data, err));
    return lw_layers_take(result->arrays, key, array, err);
}

lw_status lw_judge_begin(lw_judge *judge, const lw_study *study, int64_t layer, lw_result *result,
                         lw_pool *pool, lw_error *err) {
    const lw_labels *labels = &study->data.labels;
    const lw_targets *targets = &study->repeats[0].targets;
    *judge = (lw_judge){.study = study,
                        .has_signal = lw_layer_has_signal(study, layer),
                        .column_of = LW_NEW(pool, int64_t, labels->columns),
                        .doubts = LW_NEW(pool, lw_doubt, labels->rows),
                        .wrong = LW_NEW(pool, double, labels->columns),
                        .seen = LW_NEW(pool, double, labels->columns)};
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t j = 0; j < labels->columns; j++) judge->column_of[j] = -1;
    for (int64_t j = 0; j < targets->y.columns; j++) judge->column_of[targets->columns[j]] = j;
    if (!(study->measures & LW_MEASURE_SUSPECTS)) return LW_OK;
    return lw_result_row_array(study, result, study->data.layers->items[layer].name, "denoised",
                               labels->classes ? LW_INT64 : LW_FLOAT64,
                               labels->classes ? 0 : labels->columns, &judge->denoised, err);
}

static double value_of(const lw_judge *judge, const double *predicted, int64_t column) {
    const lw_targets *targets = &judge->study->repeats[0].targets;
    return targets->means[column] + targets->scales[column] * predicted[column];
}

static void judge_class(lw_judge *judge, int64_t row, const double *predicted, bool counts) {
    const lw_targets *targets = &judge->study->repeats[0].targets;
    int64_t label = judge->study->data.labels.classes[row], own = judge->column_of[label],
            top = own;
    /* A class that the sample lacks cannot be judged, and keeps its label. */
    for (int64_t j = 0; own >= 0 && j < targets->y.columns; j++)
        if (value_of(judge, predicted, j) > value_of(judge, predicted, top)) top = j;
    if (judge->denoised)
        ((int64_t *)judge->denoised)[row] = own < 0 ? label : targets->columns[top];
    if (own < 0) return;
    judge->seen[label] += counts;
    judge->wrong[label] += counts && top != own;
    if (top != own)
        judge->doubts[judge->count++] =
            (lw_doubt){row, targets->columns[top], 0,
                       value_of(judge, predicted, top) - value_of(judge, predicted, own)};
}

static void judge_values(lw_judge *judge, int64_t row, const double *predicted, bool counts) {
    const lw_labels *labels = &judge->study->data.labels;
    const lw_targets *targets = &judge->study->repeats[0].targets;
    lw_doubt *doubt = &judge->doubts[judge->count++];
    double largest = -1;
    doubt->row = row;
    for (int64_t label = 0; label < labels->columns; label++) {
        int64_t j = judge->column_of[label];
        double given = lw_labels_value(labels, row, label);
        double value = j < 0 ? given : value_of(judge, predicted, j);
        if (judge->denoised) ((double *)judge->denoised)[row * labels->columns + label] = value;
        if (j < 0) continue;
        double square = pow((given - value) / targets->scales[j], 2);
        doubt->score += square;
        if (square > largest) largest = square, doubt->choice = label, doubt->predicted = value;
        judge->wrong[label] += counts * square;
        judge->seen[label] += counts * pow((given - targets->means[j]) / targets->scales[j], 2);
    }
}

void lw_judge_row(lw_judge *judge, int64_t row, const double *predicted, bool sampled) {
    /* With groups, only the sample's rows were predicted without their group. */
    const lw_study *study = judge->study;
    bool counts =
        sampled || !(lw_study_is_grouped(study) || (study->excluded && study->excluded[row]));
    (study->data.labels.classes ? judge_class : judge_values)(judge, row, predicted, counts);
}

static int by_score(const void *first, const void *second) {
    const lw_doubt *a = first, *b = second;
    if (a->score != b->score) return a->score < b->score ? 1 : -1;
    return (a->row > b->row) - (a->row < b->row);
}

/* Turns the scores of numeric labels into multiples of the usual residual, and keeps the far ones.
 */
static void keep_far_rows(lw_judge *judge) {
    double mean = 1e-12 / (double)judge->study->settings.samples; /* exact fits have no suspects */
    int64_t kept = 0;
    for (int64_t i = 0; i < judge->count; i++)
        mean += judge->doubts[i].score / (double)judge->count;
    for (int64_t i = 0; i < judge->count; i++) {
        judge->doubts[i].score = sqrt(judge->doubts[i].score / mean);
        if (judge->doubts[i].score > FAR_OFF) judge->doubts[kept++] = judge->doubts[i];
    }
    judge->count = kept;
}

static void add_suspect(const lw_study *study, const lw_doubt *doubt, json_t *suspect,
                        bool *failed) {
    const lw_labels *labels = &study->data.labels;
    lw_json_set(suspect, "row", json_integer(lw_study_origin(study, doubt->row)), failed);
    if (labels->classes) {
        lw_json_set(suspect, "label", lw_json_string(labels->names[labels->classes[doubt->row]]),
                    failed);
        lw_json_set(suspect, "predicted", lw_json_string(labels->names[doubt->choice]), failed);
    } else {
        lw_json_set(suspect, "target", lw_json_string(labels->names[doubt->choice]), failed);
        lw_json_set(suspect, "label",
                    lw_json_real(lw_labels_value(labels, doubt->row, doubt->choice)), failed);
        lw_json_set(suspect, "predicted", lw_json_real(doubt->predicted), failed);
    }
    lw_json_set(suspect, "score", lw_json_real(doubt->score), failed);
}

void lw_judge_end(lw_judge *judge, json_t *entry, bool *failed) {
    const lw_study *study = judge->study;
    const lw_labels *labels = &study->data.labels;
    if (study->measures & LW_MEASURE_CLASS_ERRORS) {
        for (int64_t j = 0; j < labels->columns; j++) judge->wrong[j] /= judge->seen[j];
        lw_json_set(entry, "class_errors", lw_json_reals(judge->wrong, labels->columns), failed);
    }
    if (!(study->measures & LW_MEASURE_SUSPECTS)) return;
    if (!labels->classes) keep_far_rows(judge);
    if (!judge->has_signal) judge->count = 0;
    qsort(judge->doubts, judge->count, sizeof *judge->doubts, by_score);
    lw_json_set(entry, "suspect_count", json_integer(judge->count), failed);
    json_t *suspects = lw_json_set(entry, "suspects", json_array(), failed);
    for (int64_t i = 0; i < LW_MIN(judge->count, MOST_SUSPECTS); i++)
        add_suspect(study, &judge->doubts[i], lw_json_add(suspects, json_object(), failed), failed);
}
