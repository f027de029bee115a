/* Figure 2.2: the spectrum of y = tanh(10 x) under a wide and a narrow kernel. */
#include <math.h>

#include "experiments/toys.h"

enum { POINTS = 400, RANK = 60, FEW = 4 };

typedef struct {
    double early, dimension, noise;
} outcome;

static lw_status measure(lw_lab *lab, lw_matrix x, lw_matrix y, double quantile, outcome *found,
                         lw_error *err) {
    lw_result *analysis;
    const char *words = lw_pool_format(&lab->pool, "quantiles=%g", quantile);
    const char *name = lw_pool_format(&lab->pool, "quantile %g", quantile);
    if (lab->pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_toy_analyze(lab, 1, &name, &x, y, words, &analysis, err));
    double spectrum[RANK], places[RANK];
    for (int i = 0; i < RANK; i++) {
        places[i] = i + 1;
        spectrum[i] = sqrt(fmax(0, lw_result_number(analysis, "layers/0/curve/%d", i) -
                                       lw_result_number(analysis, "layers/0/curve/%d", i + 1)));
    }
    lw_figure figure = {.x = {"component i"}, .y = {"|Z(i)|"}};
    figure.title = lw_pool_format(&figure.pool, "Spectrum, %s", name);
    lw_figure_add(&figure, (lw_series){NULL, LW_BARS, RANK, places, spectrum});
    lw_lab_figure(lab, &figure);
    lw_lab_curves(lab, analysis, RANK, name);
    *found = (outcome){lw_result_number(analysis, "layers/0/curve/%d", FEW),
                       lw_result_number(analysis, "layers/0/dimension"),
                       lw_result_number(analysis, "layers/0/noise")};
    lw_lab_number(lab, found->dimension, "dimension at %g", quantile);
    lw_lab_number(lab, found->noise, "noise at %g", quantile);
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_matrix x = lw_toy_normal(lab, POINTS), y = lw_matrix_new(&lab->pool, LW_FLOAT64, POINTS, 1);
    if (lab->pool.failed) return lw_fail_memory(err);
    for (int i = 0; i < POINTS; i++) lw_matrix_set(y, i, 0, tanh(10 * lw_matrix_get(x, i, 0)));
    outcome wide, narrow;
    LW_TRY(measure(lab, x, y, 0.6, &wide, err));
    LW_TRY(measure(lab, x, y, 0.1, &narrow, err));
    lw_lab_claim(lab, wide.dimension < narrow.dimension && wide.early < narrow.early,
                 "The wide kernel sees fewer dimensions",
                 "dimension %.0f against %.0f; e(%d) is %.2f against %.2f", wide.dimension,
                 narrow.dimension, FEW, wide.early, narrow.early);
    lw_lab_claim(lab, narrow.noise < wide.noise, "The narrow kernel sees less noise",
                 "noise %.2g against %.2g", narrow.noise, wide.noise);
    return LW_OK;
}

const lw_experiment lw_experiment_kernel_spectra = {
    "2.2", "Noise and dimension under a wide and a narrow kernel", NULL, run};
