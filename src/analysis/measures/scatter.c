/* A picture of each layer: a few hundred rows on the two leading components of its centred kernel.
 * The rows are sorted into a few sets that a figure can tell apart by colour. */
#include <math.h>
#include <string.h>

#include "analysis/measures/measure.h"
#include "base/error.h"
#include "base/random.h"
#include "base/sort.h"
#include "kernel/kpca.h"

enum { MOST_POINTS = 500, MOST_SETS = 10, BINS = 5 };

typedef struct {
    int64_t rows[MOST_POINTS], sets[MOST_POINTS], count;
    json_t *names; /* of the sets */
    bool *failed;
} point_choice;

/* The largest classes of the subsample, in their own order: the set of each class, or -1. */
static void choose_classes(const lw_run_input *input, int64_t *set_of, point_choice *chosen) {
    const lw_labels *labels = &input->subsample->data->labels;
    const lw_subsample *drawn = input->subsample;
    int64_t *counts = set_of, sets = 0;
    for (int64_t i = 0; i < drawn->rows.count; i++) counts[labels->classes[drawn->rows.at[i]]]++;
    for (int taken = 0; taken < MOST_SETS; taken++) {
        int64_t largest = 0;
        for (int64_t j = 1; j < labels->columns; j++)
            if (counts[j] > counts[largest]) largest = j;
        if (counts[largest] > 0) counts[largest] = -1;
    }
    for (int64_t j = 0; j < labels->columns; j++) {
        set_of[j] = counts[j] < 0 ? sets++ : -1;
        if (set_of[j] >= 0)
            lw_json_add(chosen->names, lw_json_string(labels->names[j]), chosen->failed);
    }
}

/* Sorts the rows into fifths by the first label that varies. Equal values stay together. */
static void choose_bins(const lw_run_input *input, point_choice *chosen) {
    const lw_labels *labels = &input->subsample->data->labels;
    int64_t column = input->subsample->targets.columns[0], n = chosen->count;
    double sorted[MOST_POINTS];
    for (int64_t i = 0; i < n; i++)
        sorted[i] = lw_matrix_get(labels->values, chosen->rows[i], column);
    lw_sort_ascending(sorted, n);
    for (int64_t first = 0, end, set = 0; first < n; first = end, set++) {
        int64_t last = LW_MIN(first + n / BINS, n - 1);
        if (sorted[last] == sorted[n - 1] && sorted[first] < sorted[last] && first == 0)
            while (sorted[last] == sorted[n - 1]) last--;
        for (end = last; end < n && sorted[end] == sorted[last];) end++;
        lw_json_add(chosen->names,
                    sorted[first] == sorted[last]
                        ? lw_json_format("%.3g", sorted[first])
                        : lw_json_format("%.3g to %.3g", sorted[first], sorted[last]),
                    chosen->failed);
        for (int64_t i = 0; i < n; i++)
            if (lw_matrix_get(labels->values, chosen->rows[i], column) >= sorted[first])
                chosen->sets[i] = set;
    }
}

static lw_status choose_rows(const lw_run_input *input, point_choice *chosen, lw_error *err) {
    const lw_labels *labels = &input->subsample->data->labels;
    const lw_subsample *drawn = input->subsample;
    int64_t *order = LW_NEW(input->pool, int64_t, drawn->rows.count);
    int64_t *set_of = LW_NEW(input->pool, int64_t, labels->columns);
    if (input->pool->failed) return lw_fail_memory(err);
    if (labels->classes) choose_classes(input, set_of, chosen);
    lw_random random = lw_random_stream(input->method->job->seed, "scatter", 0);
    lw_random_permutation(&random, order, drawn->rows.count);
    for (int64_t i = 0; i < drawn->rows.count && chosen->count < MOST_POINTS; i++) {
        int64_t row = drawn->rows.at[order[i]],
                set = labels->classes ? set_of[labels->classes[row]] : 0;
        if (set < 0) continue;
        chosen->sets[chosen->count] = set;
        chosen->rows[chosen->count++] = row;
    }
    if (!labels->classes) choose_bins(input, chosen);
    return LW_OK;
}

/* A component's sign is arbitrary; this takes the one that keeps the picture like that before. */
static void align(double *values, int64_t count, const double *before) {
    double agreement = 0;
    for (int64_t i = 0; i < count; i++) agreement += values[i] * before[i];
    for (int64_t i = 0; agreement < 0 && i < count; i++) values[i] = -values[i];
}

static lw_status add_points(const lw_run_input *input, const point_choice *chosen, int64_t layer,
                            double before[2][MOST_POINTS], json_t *entry, lw_error *err) {
    lw_cells cells;
    lw_kpca kpca;
    const lw_layer *named = &input->subsample->data->layers->items[layer];
    LW_TRY(lw_cells_open(&cells, named->array, err));
    lw_sample sample = lw_method_sample(input->method, &cells, named->name,
                                        (lw_items){chosen->rows, chosen->count});
    sample.centred = true;
    lw_status status = lw_kpca_fit(
        &sample, &(lw_kpca_request){2, 0.5, LW_FLOAT32, true, input->method->job}, &kpca, err);
    for (int k = 0; status == LW_OK && k < 2; k++) {
        double values[MOST_POINTS];
        for (int64_t i = 0; i < chosen->count; i++)
            values[i] = lw_matrix_get(kpca.vectors, k, i) * sqrt(kpca.values[k]);
        align(values, chosen->count, before[k]);
        memcpy(before[k], values, chosen->count * sizeof *values);
        lw_json_set(entry, k ? "y" : "x", lw_json_reals(values, chosen->count), chosen->failed);
    }
    lw_kpca_free(&kpca);
    lw_cells_close(&cells);
    return status == LW_OK && !lw_job_advance(input->method->job, 1) ? lw_fail_cancelled(err)
                                                                     : status;
}

static lw_status measure(const lw_run_input *input, lw_error *err) {
    lw_result *result = input->result;
    bool *failed = &result->failed;
    json_t *scatter = lw_result_set(result, "scatter", json_object());
    point_choice chosen = {.names = lw_json_set(scatter, "names", json_array(), failed), failed};
    LW_TRY(choose_rows(input, &chosen, err));
    json_t *rows = lw_json_set(scatter, "rows", json_array(), failed);
    json_t *sets = lw_json_set(scatter, "sets", json_array(), failed);
    for (int64_t i = 0; i < chosen.count; i++) {
        lw_json_add(rows, json_integer(lw_subsample_origin(input->subsample, chosen.rows[i])),
                    failed);
        lw_json_add(sets, json_integer(chosen.sets[i]), failed);
    }
    lw_job_stage(input->method->job, "projecting", input->subsample->data->layers->count);
    double before[2][MOST_POINTS] = {0};
    for (int64_t i = 0; i < input->subsample->data->layers->count; i++) {
        json_t *entry = lw_json_set(input->entries[i], "scatter", json_object(), failed);
        LW_TRY(add_points(input, &chosen, i, before, entry, err));
    }
    return LW_OK;
}

const lw_measure lw_measure_scatter = {.in_report = true, .of_run = measure};
