/* Densities expand and contract in turn along a toy stack. */
#include <math.h>

#include "experiments/boltzmann/toy.h"

enum { LAYERS = 5 };

static void add_binomial(double field, double weight, double *probabilities) {
    double term = weight * pow(1 + exp(field), -LW_TOY_TRIALS);
    for (int k = 0; k <= LW_TOY_TRIALS; k++) {
        probabilities[k] += term;
        term *= exp(field) * (LW_TOY_TRIALS - k) / (k + 1);
    }
}

static double deviation(const double *probabilities) {
    double mean = 0, square = 0;
    for (int k = 0; k <= LW_TOY_TRIALS; k++) {
        mean += probabilities[k] * k;
        square += probabilities[k] * k * k;
    }
    return sqrt(square - mean * mean);
}

static const lw_claim claims[] = {
    {"The narrow and the wide density change places at every layer",
     "least fall from the deviation that should be the larger to the other", LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    (void)err;
    static const char *const names[] = {"narrow at the input", "wide at the input"};
    double probabilities[2][LAYERS][LW_TOY_VALUES] = {0};
    lw_by_layer widths[2] = {{LAYERS}, {LAYERS}};
    double least = 1;
    add_binomial(lw_rep_draw(rep, "narrow", -4.5, -3.5), 1, probabilities[0][0]);
    add_binomial(lw_rep_draw(rep, "wide", -1.5, -0.5), 1, probabilities[1][0]);
    for (int l = 0; l < LAYERS; l++) {
        lw_figure figure = {.title = lw_layer_names[l],
                            .x = {"state", .high = 14},
                            .y = {"probability"},
                            .width = 280,
                            .height = 220};
        for (int d = 0; d < 2; d++) {
            for (int k = 0; l > 0 && k <= LW_TOY_TRIALS; k++)
                add_binomial(lw_toy_stack_field(rep, k), probabilities[d][l - 1][k],
                             probabilities[d][l]);
            widths[d].values[l] = deviation(probabilities[d][l]);
            lw_figure_add(&figure, (lw_series){names[d], LW_LINE, 15, .y = probabilities[d][l],
                                               .dashed = d == 0});
        }
        lw_rep_figure(rep, &figure);
        least = fmin(least, lw_fall(widths[1 - l % 2].values[l], widths[l % 2].values[l]));
    }
    lw_figure figure = lw_layer_figure("Widths", "standard deviation");
    for (int d = 0; d < 2; d++) lw_rep_add_layers(rep, &figure, names[d], widths[d]);
    lw_rep_figure(rep, &figure);
    lw_rep_claim(rep, 0, least);
    return LW_OK;
}

const lw_experiment lw_experiment_toy_oscillation = {
    "4.13",
    "Densities expand and contract in turn along a toy stack",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    LW_TOY_STACK_CONTROL,
    10,
    "Exact, over four layers.",
    .settings =
        "The inputs are binomial. Each seed draws their fields within 0.5 of -4 and of -1."};
