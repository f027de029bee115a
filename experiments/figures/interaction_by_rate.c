/* Higher learning rates favour the complement mode. */
#include <math.h>

#include "experiments/boltzmann/zoo.h"

enum { LAST = LW_ZOO_RATES - 1 };

/* The first layer's interaction number when its weights first reach this norm. */
static double interaction_at(const json_t *history, double norm) {
    for (size_t i = 0; i < json_array_size(history); i++) {
        const json_t *entry = json_array_get(history, i);
        if (lw_json_number(json_array_get(json_object_get(entry, "weight_norm"), 0)) >= norm)
            return lw_json_number(json_array_get(json_object_get(entry, "layer_interaction"), 0));
    }
    return NAN;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_corpus corpus;
    LW_TRY(lw_corpus_read(lab, LW_DIGITS, &corpus, err));
    for (lw_zoo_model m = 0; m < LW_ZOO_TIED; m++) {
        lw_trained trained[LW_ZOO_RATES];
        double *norms[LW_ZOO_RATES];
        for (int r = 0; r < LW_ZOO_RATES; r++) {
            LW_TRY(lw_zoo_at_rate(lab, &corpus, m, lw_zoo_rates[r], &trained[r], err));
            if (!(norms[r] = lw_zoo_column(lab, trained[r].history, "weight_norm", 0)))
                return lw_fail_memory(err);
        }
        lw_figure figure = {.title = lw_zoo_titles[m],
                            .x = {"norm of the first weights"},
                            .y = {"layer interaction number"},
                            .ordered = true};
        for (int r = 0; r < LW_ZOO_RATES; r++)
            lw_zoo_add_interaction(
                lab, &figure, trained[r].history, 0,
                (lw_series){lw_pool_format(&lab->pool, "rate %g", lw_zoo_rates[r]), .x = norms[r]});
        lw_lab_figure(lab, &figure);
        double norm = norms[LAST - 1][json_array_size(trained[LAST - 1].history) - 1];
        double slow = interaction_at(trained[LAST - 1].history, norm),
               fast = interaction_at(trained[LAST].history, norm);
        lw_lab_claim(lab, fast < slow,
                     "at an equal norm, the higher rate has the lower interaction number",
                     "%s: %.0f at %g and %.0f at %g", lw_zoo_titles[m], fast, lw_zoo_rates[LAST],
                     slow, lw_zoo_rates[LAST - 1]);
    }
    return LW_OK;
}

const lw_experiment lw_experiment_interaction_by_rate = {
    "4.20", "Higher learning rates favour the complement mode", "mnist", run};
