/* From the trials to the result: means and spreads over the repeats. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/measures/measures.h"
#include "data/moments.h"

static void set_with_spread(json_t *object, const char *key, json_t *mean, json_t *spread,
                            bool *failed) {
    char spread_key[64];
    snprintf(spread_key, sizeof spread_key, "%s_sd", key);
    lw_json_set(object, key, mean, failed);
    lw_json_set(object, spread_key, spread, failed);
}

static void add_figures(const lw_study *study, int64_t layer, bool signal, json_t *object,
                        bool *failed) {
    static const struct {
        const char *key;
        double without_signal;
        unsigned needs;
    } figures[LW_FIGURES] = {
        [LW_DIMENSION] = {"dimension", 0},
        [LW_COMPONENTS] = {"components", 0},
        [LW_NOISE] = {"noise", 1},
        [LW_ESTIMATED_ERROR] = {"estimated_error", 1},
        [LW_AUC] = {"auc", NAN},
        [LW_LOO_DIMENSION] = {"loo_dimension", NAN, LW_MEASURE_LOO},
        [LW_LOO_ERROR] = {"loo_error", NAN, LW_MEASURE_LOO},
        [LW_RIDGE_ERROR] = {"ridge_error", NAN, LW_MEASURE_RIDGE},
        [LW_KNN_ERROR] = {"knn_error", NAN, LW_MEASURE_KNN},
        [LW_EFFECTIVE_DIMENSION] = {"effective_dimension", NAN, LW_MEASURE_EFFECTIVE_DIMENSION}};
    for (int figure = 0; figure < LW_FIGURES; figure++) {
        if (figures[figure].needs & ~study->measures) continue;
        lw_moments moments = {0};
        bool measured = signal || isnan(figures[figure].without_signal);
        for (int64_t repeat = 0; repeat < study->settings.repeats; repeat++)
            lw_moments_add(&moments, measured
                                         ? lw_study_trial(study, layer, repeat)->figures[figure]
                                         : figures[figure].without_signal);
        set_with_spread(object, figures[figure].key, lw_json_real(moments.mean),
                        lw_json_real(lw_moments_deviation(&moments)), failed);
    }
}

static void add_curve(const lw_study *study, int64_t layer, bool logistic, json_t *object,
                      bool *failed) {
    int64_t length = logistic ? lw_logistic_points(&study->repeats[0]) : study->settings.rank + 1;
    json_t *means = json_array(),
           *spreads = study->settings.repeats > 1 ? json_array() : json_null();
    for (int64_t d = 0; d < length; d++) {
        lw_moments moments = {0};
        for (int64_t repeat = 0; repeat < study->settings.repeats; repeat++) {
            const lw_trial *trial = lw_study_trial(study, layer, repeat);
            lw_moments_add(&moments, (logistic ? trial->logistic : trial->curve)[d]);
        }
        lw_json_add(means, lw_json_real(moments.mean), failed);
        if (moments.count > 1)
            lw_json_add(spreads, lw_json_real(lw_moments_deviation(&moments)), failed);
    }
    set_with_spread(object, logistic ? "logistic_curve" : "curve", means, spreads, failed);
}

static void add_width(const lw_study *study, int64_t layer, int index, json_t *object,
                      bool *failed) {
    lw_moments dimension = {0}, noise = {0}, error = {0};
    bool is_double = false;
    for (int64_t repeat = 0; repeat < study->settings.repeats; repeat++) {
        const lw_width_outcome *width = &lw_study_trial(study, layer, repeat)->widths[index];
        lw_moments_add(&dimension, (double)width->fit.dimension);
        lw_moments_add(&noise, width->fit.noise);
        lw_moments_add(&error, width->fit.estimated_error);
        is_double |= width->is_double;
    }
    lw_json_set(object, "quantile",
                lw_kernel_has_width(study->settings.kernel)
                    ? lw_json_real(study->settings.quantiles.values[index])
                    : json_null(),
                failed);
    lw_json_set(object, "precision", json_string(is_double ? "float64" : "float32"), failed);
    lw_json_set(object, "dimension", lw_json_real(dimension.mean), failed);
    lw_json_set(object, "noise", lw_json_real(noise.mean), failed);
    lw_json_set(object, "estimated_error", lw_json_real(error.mean), failed);
}

/* The largest over the repeats; NaN for a layer that was solved exactly. */
static double approximation_error(const lw_study *study, int64_t layer) {
    double error = NAN;
    for (int64_t repeat = 0; repeat < study->settings.repeats; repeat++) {
        const lw_trial *trial = lw_study_trial(study, layer, repeat);
        if (trial->landmarks) error = fmax(error, trial->approximation_error);
    }
    return error;
}

static void add_solver(const lw_study *study, lw_result *result) {
    double error = NAN;
    for (int64_t i = 0; i < study->data.layers->count; i++)
        error = fmax(error, approximation_error(study, i));
    int64_t landmarks = isnan(error) ? 0 : LW_MAX(study->solver.landmarks, study->solver.fallback);
    lw_solver_record(landmarks, result);
    if (landmarks)
        lw_result_note(result,
                       "solved by Nyström's approximation, from %" PRId64
                       " landmarks%s; the error in e(d) is about %.4f",
                       landmarks, study->solver.landmarks ? "" : ", where float64 did not fit",
                       error);
    else if (!lw_is_small_problem(study->settings.samples))
        lw_result_note(result, "solved exactly");
}

static void add_layer(const lw_study *study, int64_t layer, json_t *object, bool *failed) {
    const lw_layer *named = &study->data.layers->items[layer];
    bool signal = lw_layer_has_signal(study, layer), at_edge = false;
    for (int64_t repeat = 0; repeat < study->settings.repeats; repeat++)
        at_edge |= lw_study_trial(study, layer, repeat)->at_edge;
    lw_json_set(object, "name", lw_json_string(named->name), failed);
    lw_json_set(object, "features", json_integer(named->array->columns), failed);
    lw_json_set(object, "signal", json_boolean(signal), failed);
    lw_json_set(object, "dimension_at_least", json_boolean(signal && at_edge), failed);
    add_figures(study, layer, signal, object, failed);
    lw_json_set(object, "approximation_error", lw_json_real(approximation_error(study, layer)),
                failed);
    lw_layer_warnings(study, layer, lw_json_set(object, "warnings", json_array(), failed), failed);
    json_t *widths = lw_json_set(object, "widths", json_array(), failed);
    for (int i = 0; i < study->settings.quantiles.count; i++)
        add_width(study, layer, i, lw_json_add(widths, json_object(), failed), failed);
    add_curve(study, layer, false, object, failed);
    if (study->measures & LW_MEASURE_LOGISTIC) add_curve(study, layer, true, object, failed);
}

void lw_study_summarise(lw_study *study, lw_result *result) {
    lw_result_notes(result, study->data.layers->notes);
    lw_result_set(result, "samples", json_integer(study->settings.samples));
    lw_result_set(result, "rows", json_integer(study->sampling.available));
    lw_result_set(result, "task", json_string(lw_task_name(study->data.labels.task)));
    lw_result_set(result, "labels_read_as", lw_json_string(study->data.labels.description));
    add_solver(study, result);
    lw_study_verdict(study, result);
    lw_result_set(result, "findings", json_array());
    if (study->measures & LW_MEASURE_LOGISTIC) {
        json_t *dimensions = lw_result_set(result, "logistic_dimensions", json_array());
        for (int point = 0; point < lw_logistic_points(&study->repeats[0]); point++)
            lw_json_add(dimensions, json_integer(lw_logistic_dimension(point)), &result->failed);
    }
    json_t *layers = lw_result_set(result, "layers", json_array());
    for (int64_t i = 0; i < study->data.layers->count; i++)
        add_layer(study, i, lw_json_add(layers, json_object(), &result->failed), &result->failed);
}
