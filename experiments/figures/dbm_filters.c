/* A DBM's filters grow more global with each layer. */
#include "experiments/boltzmann/zoo.h"

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_corpus corpus;
    lw_trained dbm;
    double locality[3];
    LW_TRY(lw_corpus_read(lab, LW_CHARACTERS, &corpus, err));
    LW_TRY(lw_zoo_thesis(lab, &corpus, LW_ZOO_DBM, &dbm, err));
    for (int l = 0; l < 3; l++)
        LW_TRY(lw_zoo_filters(lab, dbm.model, l + 1, corpus.title, &locality[l], err));
    lw_lab_claim(lab, locality[0] > locality[1] && locality[1] > locality[2],
                 "the filters grow more global",
                 "the 7 × 7 pixels around a filter's peak hold %.2f, %.2f and %.2f of its energy",
                 locality[0], locality[1], locality[2]);
    return LW_OK;
}

const lw_experiment lw_experiment_dbm_filters = {
    "4.11", "A DBM's filters grow more global with each layer", "alphadigits", run};
