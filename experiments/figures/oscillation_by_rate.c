/* Higher learning rates make a stack oscillate more. */
#include "experiments/boltzmann/zoo.h"

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_corpus corpus;
    lw_by_layer lines[LW_ZOO_RATES];
    double swings[LW_ZOO_RATES];
    LW_TRY(lw_corpus_read(lab, LW_DIGITS, &corpus, err));
    for (int r = 0; r < LW_ZOO_RATES; r++) {
        lw_trained stack;
        LW_TRY(lw_zoo_at_rate(lab, &corpus, LW_ZOO_PCD, lw_zoo_rates[r], &stack, err));
        LW_TRY(lw_zoo_similarity(lab, stack.model, corpus.test, &lines[r], err));
        swings[r] = lw_zoo_oscillation(lines[r]);
    }
    lw_figure figure = lw_zoo_layer_figure(lw_zoo_titles[LW_ZOO_PCD], "similarity to the input");
    figure.ordered = true;
    for (int r = 0; r < LW_ZOO_RATES; r++)
        lw_zoo_add_layers(lab, &figure, lw_pool_format(&lab->pool, "rate %g", lw_zoo_rates[r]),
                          lines[r]);
    lw_lab_figure(lab, &figure);
    lw_lab_claim(lab, swings[2] > 0 && swings[2] > swings[1] && swings[1] > swings[0],
                 "a higher rate gives stronger oscillations",
                 "layer 2 lies %+.4f, %+.4f and %+.4f above its neighbours", swings[0], swings[1],
                 swings[2]);
    return LW_OK;
}

const lw_experiment lw_experiment_oscillation_by_rate = {
    "4.22", "Higher learning rates make a stack oscillate more", "mnist", run};
