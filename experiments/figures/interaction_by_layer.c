/* The layer interaction numbers of a DBM as it learns. */
#include <math.h>

#include "experiments/boltzmann/zoo.h"

static lw_status run(lw_lab *lab, lw_error *err) {
    for (lw_corpus_name which = 0; which < LW_CORPORA; which++) {
        lw_corpus corpus;
        lw_trained dbm;
        LW_TRY(lw_corpus_read(lab, which, &corpus, err));
        LW_TRY(lw_zoo_thesis(lab, &corpus, LW_ZOO_DBM, &dbm, err));
        lw_figure figure = {.title = corpus.title,
                            .x = {"updates", .log = true},
                            .y = {"layer interaction number"},
                            .ordered = true};
        double last[3], least = INFINITY;
        for (int l = 0; l < 3; l++)
            last[l] = lw_zoo_add_interaction(lab, &figure, dbm.history, l,
                                             (lw_series){lw_zoo_layer_names[l + 1]});
        lw_lab_figure(lab, &figure);
        const double *first = lw_zoo_column(lab, dbm.history, "layer_interaction", 0);
        for (size_t i = 0; first && i < json_array_size(dbm.history); i++)
            least = fmin(least, first[i]);
        lw_lab_claim(lab, least < 0 && last[0] > 0,
                     "the first layer's number is negative at first, and then positive",
                     "%s: least %.0f, last %.0f", corpus.title, least, last[0]);
        lw_lab_claim(lab, last[1] + last[2] > fabs(last[0]) / 10,
                     "the higher layers add much to the whole", "%s: %.0f and %.0f, beside %.0f",
                     corpus.title, last[1], last[2], last[0]);
    }
    return LW_OK;
}

const lw_experiment lw_experiment_interaction_by_layer = {
    "4.5", "The layer interaction numbers of a DBM as it learns", LW_ALL_CORPORA, run};
