/* Stacked RBMs oscillate from layer to layer, and a DBM does not. */
#include "experiments/boltzmann/zoo.h"

static lw_status run(lw_lab *lab, lw_error *err) {
    for (lw_corpus_name which = 0; which < LW_CORPORA; which++) {
        lw_corpus corpus;
        lw_by_layer lines[LW_ZOO_TIED + 1];
        LW_TRY(lw_corpus_read(lab, which, &corpus, err));
        for (lw_zoo_model m = 0; m <= LW_ZOO_TIED; m++) {
            lw_trained trained;
            LW_TRY(lw_zoo_thesis(lab, &corpus, m, &trained, err));
            LW_TRY(lw_zoo_similarity(lab, trained.model, corpus.test, &lines[m], err));
        }
        lw_figure figure = lw_zoo_layer_figure(corpus.title, "similarity to the input");
        for (lw_zoo_model m = 0; m <= LW_ZOO_TIED; m++)
            lw_zoo_add_layers(lab, &figure, lw_zoo_titles[m], lines[m]);
        lw_lab_figure(lab, &figure);
        const double *dbm = lines[LW_ZOO_DBM].values, *tied = lines[LW_ZOO_TIED].values;
        double pcd = lw_zoo_oscillation(lines[LW_ZOO_PCD]),
               cd = lw_zoo_oscillation(lines[LW_ZOO_CD]);
        lw_lab_claim(lab, tied[2] > tied[1] && tied[2] > tied[3] && tied[4] > tied[3],
                     "in the tied stack the even layers are more like the input",
                     "%s: %.4f, %.4f, %.4f, %.4f", corpus.title, tied[1], tied[2], tied[3],
                     tied[4]);
        lw_lab_claim(lab, pcd > 0 && cd > 0, "the other stacks oscillate in their first layers",
                     "%s: layer 2 lies %+.4f (PCD) and %+.4f (CD-1) above its neighbours",
                     corpus.title, pcd, cd);
        lw_lab_claim(lab, dbm[1] > dbm[2] && dbm[2] > dbm[3],
                     "each layer of the DBM is less like the input", "%s: %.4f, %.4f, %.4f",
                     corpus.title, dbm[1], dbm[2], dbm[3]);
    }
    return LW_OK;
}

const lw_experiment lw_experiment_stack_oscillation = {
    "4.15", "Stacked RBMs oscillate from layer to layer, and a DBM does not", LW_ALL_CORPORA, run};
