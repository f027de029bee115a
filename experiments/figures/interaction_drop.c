/* At a high rate, PCD's interaction numbers drop and CD's do not. */
#include <math.h>

#include "experiments/boltzmann/zoo.h"

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_corpus corpus;
    lw_trained stacks[2];
    double last[2], peak[2] = {-INFINITY, -INFINITY};
    LW_TRY(lw_corpus_read(lab, LW_DIGITS, &corpus, err));
    for (int cd = 0; cd < 2; cd++)
        LW_TRY(lw_zoo_at_rate(lab, &corpus, LW_ZOO_PCD + cd, lw_zoo_rates[LW_ZOO_RATES - 1],
                              &stacks[cd], err));
    for (int l = 0; l < 4; l++) {
        lw_figure figure = {.title = lw_zoo_layer_names[l + 1],
                            .x = {"updates"},
                            .y = {"layer interaction number"}};
        for (int cd = 0; cd < 2; cd++) {
            double value =
                lw_zoo_add_interaction(lab, &figure, stacks[cd].history, l,
                                       (lw_series){lw_zoo_titles[LW_ZOO_PCD + cd], .dashed = cd});
            if (l == 0) last[cd] = value;
        }
        lw_lab_figure(lab, &figure);
    }
    for (int cd = 0; cd < 2; cd++) {
        const double *first = lw_zoo_column(lab, stacks[cd].history, "layer_interaction", 0);
        for (size_t i = 0; first && i < json_array_size(stacks[cd].history); i++)
            peak[cd] = fmax(peak[cd], first[i]);
    }
    lw_lab_claim(lab, last[0] < 0 && peak[0] > 0,
                 "under PCD the number drops below zero late in training",
                 "layer 1 peaks at %.0f and ends at %.0f", peak[0], last[0]);
    lw_lab_claim(lab, last[1] > 0.9 * peak[1], "under CD-1 it rises steadily",
                 "layer 1 peaks at %.0f and ends at %.0f", peak[1], last[1]);
    return LW_OK;
}

const lw_experiment lw_experiment_interaction_drop = {
    "4.21", "At a high rate, PCD's interaction numbers drop and CD's do not", "mnist", run};
