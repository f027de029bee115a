#include "chem/scores.h"

#include <math.h>
#include <stdlib.h>

#include "data/moments.h"
#include "kernel/ridge/calibration.h"

enum { WORST = 10 };

typedef struct {
    double size;
    int64_t molecule;
} absolute_error;

static double error_of(const lw_chem_data *data, lw_matrix predicted, int64_t molecule,
                       int64_t target) {
    return lw_matrix_get(predicted, molecule, target) -
           lw_matrix_get(data->targets, molecule, target);
}

lw_chem_score lw_chem_score_of(const lw_chem_data *data, lw_matrix predicted, lw_items items,
                               int64_t target) {
    double absolute = 0, squared = 0, count = (double)items.count;
    for (int64_t i = 0; i < items.count; i++) {
        double error = error_of(data, predicted, items.at[i], target);
        absolute += fabs(error);
        squared += error * error;
    }
    return (lw_chem_score){items.count, absolute / count, sqrt(squared / count)};
}

void lw_record_score(lw_chem_score score, json_t *object, bool *failed) {
    lw_json_set(object, "molecules", json_integer(score.molecules), failed);
    lw_json_set(object, "mae", lw_json_real(score.mae), failed);
    lw_json_set(object, "rmse", lw_json_real(score.rmse), failed);
}

static int largest_first(const void *first, const void *second) {
    const absolute_error *a = first, *b = second;
    if (a->size != b->size) return a->size > b->size ? -1 : 1;
    return (a->molecule > b->molecule) - (a->molecule < b->molecule);
}

/* Carbon first, and then by atomic number. */
static json_t *formula_of(lw_molecule molecule) {
    int counts[LW_ELEMENTS];
    LW_LOCAL_TEXT(text);
    lw_molecule_formula(molecule, counts);
    for (int i = 0; i < LW_ELEMENTS; i++) {
        int element = i ? i : 6;
        if (counts[element]) lw_text_format(&text, "%s", lw_element_symbol(element));
        if (counts[element] > 1) lw_text_format(&text, "%d", counts[element]);
        counts[element] = 0;
    }
    return text.failed ? NULL : lw_json_string(text.data);
}

static void record_worst(const lw_chem_data *data, lw_matrix predicted, lw_items items,
                         int64_t target, absolute_error *errors, json_t *list) {
    bool *failed = &data->result->failed;
    for (int64_t i = 0; i < items.count; i++)
        errors[i] =
            (absolute_error){fabs(error_of(data, predicted, items.at[i], target)), items.at[i]};
    qsort(errors, items.count, sizeof *errors, largest_first);
    for (int64_t i = 0; i < LW_MIN(WORST, items.count); i++) {
        int64_t at = errors[i].molecule;
        json_t *entry = lw_json_add(list, json_object(), failed);
        lw_json_set(entry, "name", lw_json_string(lw_molecule_name(data->set, at)), failed);
        lw_json_set(entry, "formula", formula_of(lw_molecule_at(data->set, at)), failed);
        lw_json_set(entry, "true", lw_json_real(lw_matrix_get(data->targets, at, target)), failed);
        lw_json_set(entry, "predicted", lw_json_real(lw_matrix_get(predicted, at, target)), failed);
        lw_json_set(entry, "error", lw_json_real(error_of(data, predicted, at, target)), failed);
    }
}

/* The share of the molecules whose true value lies within its 90% interval. */
static json_t *coverage_of(const lw_chem_data *data, lw_matrix predicted, lw_matrix bars,
                           lw_items items, int64_t target) {
    int64_t covered = 0;
    for (int64_t i = 0; bars.data && i < items.count; i++)
        covered += lw_interval_covers(error_of(data, predicted, items.at[i], target),
                                      lw_matrix_get(bars, items.at[i], target));
    return lw_json_real(bars.data ? (double)covered / (double)items.count : NAN);
}

void lw_record_errors(lw_chem_data *data, lw_matrix predicted, lw_matrix bars, lw_items items) {
    bool *failed = &data->result->failed;
    absolute_error *errors = LW_NEW(&data->pool, absolute_error, items.count);
    if (!errors) return;
    lw_record_score(lw_chem_score_of(data, predicted, items, 0), data->result->json, failed);
    lw_result_set(data->result, "coverage", coverage_of(data, predicted, bars, items, 0));
    json_t *targets = lw_result_set(data->result, "targets", json_array());
    for (int64_t k = 0; k < data->targets.columns; k++) {
        lw_moments spread = {0};
        for (int64_t i = 0; i < items.count; i++)
            lw_moments_add(&spread, lw_matrix_get(data->targets, items.at[i], k));
        json_t *entry = lw_json_add(targets, json_object(), failed);
        lw_json_set(entry, "name", lw_json_string(data->target_names[k]), failed);
        lw_record_score(lw_chem_score_of(data, predicted, items, k), entry, failed);
        lw_json_set(entry, "coverage", coverage_of(data, predicted, bars, items, k), failed);
        lw_json_set(entry, "deviation", lw_json_real(lw_moments_deviation(&spread)), failed);
        record_worst(data, predicted, items, k, errors,
                     lw_json_set(entry, "worst", json_array(), failed));
    }
}
