#include "experiments/reliability.h"

#include <math.h>

#include <layerwise/reliability.h>

#include "base/error.h"

const char *const lw_method_words[] = {"gp", "parzen", "lrde"};
const char *const lw_method_titles[] = {"Gaussian process", "Parzen window", "local RDE"};

static lw_status as_layers(lw_lab *lab, const lw_array *array, lw_layers **layers, lw_error *err) {
    *layers = lw_layers_create();
    if (!*layers) return lw_fail_memory(err);
    LW_TRY(lw_lab_keep_layers(lab, *layers, err));
    return lw_layers_add(*layers, "input", array, err);
}

lw_status lw_lab_reliability(lw_lab *lab, const lw_holdout *split, int method, const char *words,
                             lw_result **result, lw_error *err) {
    lw_options *options;
    lw_layers *train, *test;
    LW_TRY(as_layers(lab, split->train, &train, err));
    LW_TRY(as_layers(lab, split->test, &test, err));
    LW_TRY(lw_lab_options(lab, &options, err, "method=%s raw=true unscaled=true %s",
                          lw_method_words[method], words));
    if (split->test_labels)
        LW_TRY(lw_options_set_array(options, "test-labels", split->test_labels, err));
    LW_TRY(lw_reliability(train, split->labels, test, options, result, err));
    return lw_lab_keep_result(lab, *result, err);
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
