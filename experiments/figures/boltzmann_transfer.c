/* DBMs and stacked RBMs on their own task and on a new one. */
#include <math.h>

#include "experiments/boltzmann/zoo.h"

static double top_of(lw_by_layer errors) {
    return errors.values[errors.count - 1];
}

static double least_hidden(lw_by_layer errors) {
    double least = INFINITY;
    for (int l = 1; l < errors.count; l++) least = fmin(least, errors.values[l]);
    return least;
}

static lw_status show_task(lw_lab *lab, const lw_corpus *corpus, bool transfer,
                           lw_by_layer errors[LW_ZOO_ENCODERS], lw_error *err) {
    const lw_array *inputs = transfer ? corpus->transfer : corpus->test;
    const lw_array *labels = transfer ? corpus->transfer_labels : corpus->test_labels;
    for (int e = 0; e < LW_ZOO_ENCODERS; e++) {
        int64_t kept = lab->kept_count;
        lw_trained trained;
        lw_result *analysis;
        LW_TRY(lw_zoo_thesis(lab, corpus, lw_zoo_encoders[e].model, &trained, err));
        LW_TRY(lw_zoo_analyze(lab, trained.model, lw_zoo_encoders[e].inference, inputs, labels,
                              &analysis, err));
        errors[e] = lw_zoo_errors(analysis, lw_corpus_rank(inputs));
        lw_lab_release(lab, kept);
    }
    const char *title =
        lw_pool_format(&lab->pool, "%s, %s", corpus->title, transfer ? "transfer" : "own task");
    const char *label = lw_pool_format(&lab->pool, "e(%lld)", (long long)lw_corpus_rank(inputs));
    if (lab->pool.failed) return lw_fail_memory(err);
    lw_figure figure = lw_zoo_layer_figure(title, label);
    for (int e = 0; e < LW_ZOO_ENCODERS; e++)
        lw_zoo_add_layers(lab, &figure, lw_zoo_encoders[e].title, errors[e]);
    lw_lab_figure(lab, &figure);
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    for (lw_corpus_name which = 0; which < LW_CORPORA; which++) {
        lw_corpus corpus;
        lw_by_layer own[LW_ZOO_ENCODERS], other[LW_ZOO_ENCODERS];
        LW_TRY(lw_corpus_read(lab, which, &corpus, err));
        LW_TRY(show_task(lab, &corpus, false, own, err));
        LW_TRY(show_task(lab, &corpus, true, other, err));
        double stacks = fmin(least_hidden(own[2]), least_hidden(own[3])), worst = 0;
        for (int e = 0; e < LW_ZOO_ENCODERS; e++) worst = fmax(worst, least_hidden(other[e]));
        lw_lab_claim(lab, least_hidden(own[0]) < stacks, "the DBM lowers the error most",
                     "%s: %.3f at its best layer, the stacks %.3f, the input %.3f", corpus.title,
                     least_hidden(own[0]), stacks, own[0].values[0]);
        lw_lab_claim(lab, worst < other[0].values[0],
                     "every model has a layer that helps the new task",
                     "%s: at worst %.3f, the input %.3f", corpus.title, worst, other[0].values[0]);
        lw_lab_claim(lab, top_of(other[1]) < top_of(other[0]),
                     "the DBM's top layer transfers better without feedback",
                     "%s: %.3f against %.3f", corpus.title, top_of(other[1]), top_of(other[0]));
    }
    return LW_OK;
}

const lw_experiment lw_experiment_boltzmann_transfer = {
    "4.10", "DBMs and stacked RBMs on their own task and on a new one", LW_ALL_CORPORA, run};
