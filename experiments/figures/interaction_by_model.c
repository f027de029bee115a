/* The first layer's interaction number in a DBM and in stacks. */
#include "experiments/boltzmann/zoo.h"

static lw_status run(lw_lab *lab, lw_error *err) {
    for (lw_corpus_name which = 0; which < LW_CORPORA; which++) {
        lw_corpus corpus;
        lw_trained trained[LW_ZOO_TIED];
        double last[LW_ZOO_TIED];
        LW_TRY(lw_corpus_read(lab, which, &corpus, err));
        for (lw_zoo_model m = 0; m < LW_ZOO_TIED; m++)
            LW_TRY(lw_zoo_thesis(lab, &corpus, m, &trained[m], err));
        lw_figure figure = {.title = corpus.title,
                            .x = {"updates", .log = true},
                            .y = {"layer interaction number"}};
        for (lw_zoo_model m = 0; m < LW_ZOO_TIED; m++)
            last[m] = lw_zoo_add_interaction(lab, &figure, trained[m].history, 0,
                                             (lw_series){lw_zoo_titles[m]});
        lw_lab_figure(lab, &figure);
        lw_lab_claim(lab, last[LW_ZOO_PCD] < last[LW_ZOO_DBM] && last[LW_ZOO_CD] < last[LW_ZOO_DBM],
                     "both stacks use the complement mode more than the DBM",
                     "%s: DBM %.0f, PCD %.0f, CD-1 %.0f", corpus.title, last[LW_ZOO_DBM],
                     last[LW_ZOO_PCD], last[LW_ZOO_CD]);
    }
    return LW_OK;
}

const lw_experiment lw_experiment_interaction_by_model = {
    "4.12", "The first layer's interaction number in a DBM and in stacks", LW_ALL_CORPORA, run};
