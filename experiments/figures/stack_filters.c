/* The even layers of a stack have local filters again. */
#include "experiments/boltzmann/zoo.h"

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_corpus corpus;
    LW_TRY(lw_corpus_read(lab, LW_CHARACTERS, &corpus, err));
    for (lw_zoo_model m = LW_ZOO_PCD; m <= LW_ZOO_TIED; m++) {
        lw_trained stack;
        double locality[4];
        lw_page_heading(lab->page, "%s: %s", corpus.title, lw_zoo_titles[m]);
        LW_TRY(lw_zoo_thesis(lab, &corpus, m, &stack, err));
        for (int l = 0; l < 4; l++)
            LW_TRY(lw_zoo_filters(lab, stack.model, l + 1, lw_zoo_titles[m], &locality[l], err));
        lw_lab_claim(lab, locality[1] > locality[0] && locality[1] > locality[2],
                     "the filters of layer 2 are more local than those of layers 1 and 3",
                     "%s: %.2f, %.2f, %.2f and %.2f of their energy lies around the peak",
                     lw_zoo_titles[m], locality[0], locality[1], locality[2], locality[3]);
    }
    return LW_OK;
}

const lw_experiment lw_experiment_stack_filters = {
    "4.16", "The even layers of a stack have local filters again", "alphadigits", run};
