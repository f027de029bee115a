/* Densities expand and contract in turn along a toy stack. */
#include <math.h>

#include "experiments/boltzmann/toy.h"
#include "experiments/boltzmann/zoo.h"

enum { LAYERS = 5 };

static void add_binomial(double field, double weight, double *chances) {
    double term = weight * pow(1 + exp(field), -LW_TOY_TRIALS);
    for (int k = 0; k <= LW_TOY_TRIALS; k++) {
        chances[k] += term;
        term *= exp(field) * (LW_TOY_TRIALS - k) / (k + 1);
    }
}

static double deviation(const double *chances) {
    double mean = 0, square = 0;
    for (int k = 0; k <= LW_TOY_TRIALS; k++) {
        mean += chances[k] * k;
        square += chances[k] * k * k;
    }
    return sqrt(square - mean * mean);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    (void)err;
    static const char *const names[] = {"narrow at the input", "wide at the input"};
    double chances[2][LAYERS][LW_TOY_VALUES] = {0};
    lw_by_layer widths[2] = {{LAYERS}, {LAYERS}};
    bool alternates = true;
    lw_page_paragraph(
        lab->page,
        "Biases are -2.5 and weights -0.4. The inputs are binomial, with means of 0.45 and 6.7.");
    add_binomial(-4, 1, chances[0][0]);
    add_binomial(-1, 1, chances[1][0]);
    for (int l = 0; l < LAYERS; l++) {
        lw_figure figure = {.title = lw_zoo_layer_names[l],
                            .x = {"state", .high = 14},
                            .y = {"probability"},
                            .width = 280,
                            .height = 220};
        for (int d = 0; d < 2; d++) {
            for (int k = 0; l > 0 && k <= LW_TOY_TRIALS; k++)
                add_binomial(lw_toy_stack_field(k), chances[d][l - 1][k], chances[d][l]);
            widths[d].values[l] = deviation(chances[d][l]);
            lw_figure_add(&figure,
                          (lw_series){names[d], LW_LINE, 15, .y = chances[d][l], .dashed = d == 0});
        }
        lw_lab_figure(lab, &figure);
        alternates &= (widths[0].values[l] < widths[1].values[l]) == (l % 2 == 0);
    }
    lw_figure figure = lw_zoo_layer_figure("Widths", "standard deviation");
    for (int d = 0; d < 2; d++) lw_zoo_add_layers(lab, &figure, names[d], widths[d]);
    lw_lab_figure(lab, &figure);
    lw_lab_claim(lab, alternates, "the narrow and the wide density change places at every layer",
                 "the first has the deviations %.2f, %.2f, %.2f", widths[0].values[0],
                 widths[0].values[1], widths[0].values[2]);
    return LW_OK;
}

const lw_experiment lw_experiment_toy_oscillation = {
    "4.13", "Densities expand and contract in turn along a toy stack", NULL, run};
