/* Figure 2.2: the spectrum of y = tanh(10 x) under a wide and a narrow kernel. */
#include <math.h>

#include "experiments/toys.h"

enum { POINTS = 400, RANK = 60 };

enum { DIMENSION, NOISE };

static const lw_claim claims[] = {
    [DIMENSION] = {"The wide kernel sees fewer dimensions", "fall in the dimension",
                   LW_CLEAR_CHANGE},
    [NOISE] = {"The narrow kernel sees less noise", "fall in the noise", LW_CLEAR_CHANGE},
    {0},
};

static lw_status measure(lw_replicate *rep, lw_matrix x, lw_matrix y, double quantile,
                         lw_layer_profile *found, lw_error *err) {
    const char *name = lw_rep_text(rep, "quantile %g", quantile);
    LW_TRY(lw_toy_analyze(rep, 1, &name, &x, y, lw_rep_text(rep, "quantiles=%g", quantile), found,
                          err));
    double spectrum[RANK], places[RANK];
    for (int i = 0; i < RANK; i++) {
        places[i] = i + 1;
        spectrum[i] = sqrt(fmax(0, found->curves[0][i] - found->curves[0][i + 1]));
    }
    lw_figure figure = {lw_rep_text(rep, "Spectrum, %s", name), .x = {"component i"},
                        .y = {"|Z(i)|"}};
    lw_figure_add(&figure, (lw_series){NULL, LW_BARS, RANK, places, spectrum});
    lw_rep_figure(rep, &figure);
    lw_rep_curves(rep, found, RANK, name);
    lw_rep_number(rep, found->dimension[0], "dimension at %g", quantile);
    lw_rep_number(rep, found->noise[0], "noise at %g", quantile);
    return LW_OK;
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_matrix x = lw_matrix_new(&rep->pool, LW_FLOAT64, POINTS, 1);
    lw_matrix y = lw_matrix_new(&rep->pool, LW_FLOAT64, POINTS, 1);
    if (rep->pool.failed) return lw_fail_memory(err);
    lw_random random = lw_random_stream(rep->seed, "inputs", 0);
    for (int i = 0; i < POINTS; i++) {
        lw_matrix_set(x, i, 0, lw_random_normal(&random));
        lw_matrix_set(y, i, 0, tanh(10 * lw_matrix_get(x, i, 0)));
    }
    lw_layer_profile wide, narrow;
    LW_TRY(measure(rep, x, y, 0.6, &wide, err));
    LW_TRY(measure(rep, x, y, 0.1, &narrow, err));
    lw_rep_claim(rep, DIMENSION, lw_fall(narrow.dimension[0], wide.dimension[0]));
    lw_rep_claim(rep, NOISE, lw_fall(wide.noise[0], narrow.noise[0]));
    return LW_OK;
}

const lw_experiment lw_experiment_kernel_spectra = {
    "2.2",
    "Noise and dimension under a wide and a narrow kernel",
    NULL,
    run,
    claims,
    LW_SHUFFLED_LABELS,
    .seeds = 10,
    .size = "400 normal inputs.",
    .settings = "The two widths are the 0.1 and 0.6 quantiles of figure 2.1."};
