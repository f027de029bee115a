/* Kernel analysis of a DBM and of stacked RBMs on MNIST. */
#include "experiments/boltzmann/zoo.h"

/* Few enough components that a lower error means a lower dimension. */
enum { FEW = 20 };

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_corpus corpus;
    double tops[LW_ZOO_ENCODERS];
    bool first_is_best = true;
    LW_TRY(lw_corpus_read(lab, LW_DIGITS, &corpus, err));
    for (int e = 0; e < LW_ZOO_ENCODERS; e++) {
        const struct lw_zoo_encoder *encoder = &lw_zoo_encoders[e];
        lw_trained trained;
        lw_result *analysis;
        LW_TRY(lw_zoo_thesis(lab, &corpus, encoder->model, &trained, err));
        LW_TRY(lw_zoo_analyze(lab, trained.model, encoder->inference, corpus.test,
                              corpus.test_labels, &analysis, err));
        lw_lab_curves(lab, analysis, 100, encoder->title);
        lw_by_layer errors = lw_zoo_errors(analysis, FEW);
        bool falls = true;
        for (int l = 1; l < errors.count; l++) falls &= errors.values[l] < errors.values[l - 1];
        tops[e] = errors.values[errors.count - 1];
        first_is_best &= tops[0] <= tops[e];
        lw_lab_json(lab, lw_json_reals(errors.values, errors.count), "%s: e(%d)", encoder->title,
                    FEW);
        lw_lab_claim(lab, falls, "each layer needs fewer components",
                     "%s: e(%d) goes from %.3f to %.3f", encoder->title, FEW, errors.values[0],
                     tops[e]);
    }
    lw_lab_claim(lab, first_is_best, "the DBM with feedback reduces the dimension most",
                 "e(%d) at the top is %.3f; feed-forward %.3f, PCD %.3f, CD-1 %.3f", FEW, tops[0],
                 tops[1], tops[2], tops[3]);
    return LW_OK;
}

const lw_experiment lw_experiment_boltzmann_curves = {
    "4.9", "Kernel analysis of a DBM and of stacked RBMs on MNIST", "mnist", run};
