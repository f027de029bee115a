#include "experiments/reliability.h"

#include <math.h>

#include <layerwise/reliability.h>

#include "base/error.h"

const char *const lw_method_words[] = {"gp", "parzen", "lrde"};
const char *const lw_method_titles[] = {"Gaussian process", "Parzen window", "local RDE"};

static lw_status as_layers(lw_replicate *rep, const lw_array *array, lw_layers **layers,
                           lw_error *err) {
    *layers = lw_layers_create();
    if (!*layers) return lw_fail_memory(err);
    LW_TRY(lw_rep_own_layers(rep, *layers, err));
    return lw_layers_add(*layers, "input", array, err);
}

lw_status lw_rep_reliability(lw_replicate *rep, const lw_holdout *split, int method,
                             const char *words, lw_predicted_errors *found, lw_error *err) {
    lw_result *result;
    lw_options *options;
    lw_layers *train, *test;
    LW_TRY(as_layers(rep, split->train, &train, err));
    LW_TRY(as_layers(rep, split->test, &test, err));
    LW_TRY(lw_rep_options(rep, &options, err, "method=%s raw unscaled %s", lw_method_words[method],
                          words));
    if (split->test_labels)
        LW_TRY(lw_options_set_array(options, "test-labels", split->test_labels, err));
    found->means = LW_NEW(&rep->pool, double, split->test->rows);
    found->deviations = LW_NEW(&rep->pool, double, split->test->rows);
    if (rep->pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_reliability(train, split->labels, test, options, &result, err));
    for (int i = 0; i < split->test->rows; i++) {
        found->means[i] = lw_result_number(result, "mean/%d", i);
        found->deviations[i] = sqrt(lw_result_number(result, "variance/%d", i));
    }
    for (int i = 0; i < LW_SHARES; i++) {
        found->error_kept[LW_BY_VARIANCE][i] =
            lw_result_number(result, "evaluation/error_kept/%d", i);
        found->error_kept[LW_BY_P_VALUE][i] =
            lw_result_number(result, "evaluation/error_kept_by_p_value/%d", i);
    }
    lw_result_free(result);
    return LW_OK;
}

double lw_correlation(const double *a, const double *b, int64_t count) {
    double mean_a = 0, mean_b = 0, aa = 0, ab = 0, bb = 0;
    for (int64_t i = 0; i < count; i++) {
        mean_a += a[i] / (double)count;
        mean_b += b[i] / (double)count;
    }
    for (int64_t i = 0; i < count; i++) {
        aa += (a[i] - mean_a) * (a[i] - mean_a);
        ab += (a[i] - mean_a) * (b[i] - mean_b);
        bb += (b[i] - mean_b) * (b[i] - mean_b);
    }
    return ab / sqrt(aa * bb);
}
