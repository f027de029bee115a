/* The best layer, and those that the data cannot tell from it. */
#include "analysis/study.h"
#include "data/moments.h"

bool lw_layer_has_signal(const lw_study *study, int64_t layer) {
    int64_t found = 0;
    for (int64_t repeat = 0; repeat < study->settings.repeats; repeat++)
        found += lw_study_trial(study, layer, repeat)->signal;
    return 2 * found > study->settings.repeats;
}

/* The layer's estimated errors, less those of `other` unless that is negative. */
static lw_moments errors(const lw_study *study, int64_t layer, int64_t other) {
    lw_moments moments = {0};
    for (int64_t repeat = 0; repeat < study->settings.repeats; repeat++) {
        double base =
            other < 0 ? 0 : lw_study_trial(study, other, repeat)->figures[LW_ESTIMATED_ERROR];
        lw_moments_add(&moments,
                       lw_study_trial(study, layer, repeat)->figures[LW_ESTIMATED_ERROR] - base);
    }
    return moments;
}

/* Student's t at 97.5%. */
static double critical_t(int64_t freedom) {
    static const double first[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447};
    double inverse = 1 / (double)freedom;
    return freedom <= LW_COUNT(first) ? first[freedom - 1]
                                      : 1.960 + inverse * (2.372 + inverse * 3.2);
}

double lw_layer_mean(const lw_study *study, int64_t layer, lw_estimate figure) {
    lw_moments moments = {0};
    for (int64_t repeat = 0; repeat < study->settings.repeats; repeat++)
        lw_moments_add(&moments, lw_study_trial(study, layer, repeat)->figures[figure]);
    return moments.mean;
}

bool lw_layer_is_worse(const lw_study *study, int64_t layer, int64_t other) {
    if (!lw_layer_has_signal(study, other)) return false;
    if (!lw_layer_has_signal(study, layer)) return true;
    lw_moments difference = errors(study, layer, other);
    /* Two repeats say next to nothing of the spread. Then take two standard errors of a mean of n
     * squared Gaussian residuals. */
    double margin =
        difference.count > 2
            ? critical_t(difference.count - 1) * lw_moments_deviation(&difference) /
                  sqrt((double)difference.count)
            : 2 * errors(study, other, -1).mean * sqrt(2 / (double)study->settings.samples);
    return difference.mean > margin + 1e-6;
}

static int64_t best_except(const lw_study *study, int64_t excepted) {
    int64_t best = -1;
    for (int64_t i = 0; i < study->data.layers->count; i++)
        if (i != excepted && lw_layer_has_signal(study, i) &&
            (best < 0 || errors(study, i, best).mean < -1e-9))
            best = i;
    return best;
}

void lw_study_verdict(lw_study *study, lw_result *result) {
    const lw_layers *layers = study->data.layers;
    int64_t best = study->best = best_except(study, -1);
    study->second = best_except(study, best);
    lw_result_set(result, "best", lw_json_string(lw_layers_name(layers, best)));
    json_t *tied = lw_result_set(result, "tied", json_array());
    for (int64_t i = 0; best >= 0 && i < layers->count; i++)
        if (i != best && !lw_layer_is_worse(study, i, best))
            lw_json_add(tied, lw_json_string(layers->items[i].name), &result->failed);
}
