/* All learners' features of the same digits, ranked by the kernel analysis. None sees a label, and
 * none has been tuned for this table. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "experiments/tutorial.h"

static const struct {
    const char *name, *kind, *words, *layer;
    bool deep, stepped;
} learners[] = {
    {"PCA", "pca", "", "hidden1"},
    {"whitened PCA", "pca", "whiten", "hidden1"},
    {"kernel PCA", "kpca", "", "hidden1"},
    {"ICA", "ica", "iterations=100", "hidden1"},
    {"sparse coding", "sparse-coding", "penalty=2 steps=500", "hidden1", false, true},
    {"linear autoencoder", "autoencoder", "activation=linear", "hidden1", false, true},
    {"sparse autoencoder", "autoencoder", "scale=unit sparsity=0.1", "hidden1", false, true},
    {"denoising autoencoder", "autoencoder", "scale=unit mask=0.3", "hidden1", false, true},
    {"two denoising autoencoders", "autoencoder", "scale=unit mask=0.3", "hidden2", true, true},
    {"RBM", "rbm", "", "hidden1", false, true},
    {"two RBMs", "stacked-rbm", "", "hidden2", true, true},
    {"DBM", "dbm", "steps=2000", "hidden2", true, true},
    {"Gaussian RBM", "gaussian-rbm", "", "hidden1", false, true},
    {"mcRBM", "mcrbm", "hidden=25 mean-units=75 batch=25 leaps=10 steps=1500", "hidden1", false,
     true},
    {"mPoT", "mpot", "hidden=25 mean-units=75 batch=25 leaps=10 steps=1500", "hidden1", false,
     true},
    {"ssRBM, spikes", "ssrbm", "batch=50 steps=1000", "spikes", false, true},
};

enum { LEARNERS = LW_COUNT(learners) };

static lw_status add_features(lw_lab *lab, int i, const lw_digits *digits, lw_layers *all,
                              lw_error *err) {
    int width = lab->quick ? 8 : 100;
    lw_train_config config = {digits->train.inputs};
    lw_model *model;
    const lw_layers *layers;
    const char *lower = learners[i].deep ? lw_pool_format(&lab->pool, "%d,", 2 * width) : "";
    if (!lower) return lw_fail_memory(err);
    LW_TRY(lw_lab_train(lab, learners[i].kind, &config, &model, NULL, err, "hidden=%s%d %s %s",
                        lower, width, learners[i].words,
                        lab->quick && learners[i].stepped ? "steps=5" : ""));
    LW_TRY(lw_lab_encode(lab, model, digits->test.inputs, &layers, err, "no-input"));
    return lw_layers_add(all, learners[i].name,
                         lw_layers_array(layers, lw_layers_find(layers, learners[i].layer)), err);
}

static double figure_of(const json_t *layer, const char *key, const char *suffix) {
    char name[64];
    snprintf(name, sizeof name, "%s%s", key, suffix);
    return lw_json_get(layer, name);
}

static int by_error(const void *first, const void *second) {
    double a = lw_json_get(*(json_t *const *)first, "estimated_error");
    double b = lw_json_get(*(json_t *const *)second, "estimated_error");
    return (a > b) - (a < b);
}

static void tabulate(lw_lab *lab, const json_t *const *ranked) {
    static const char *const figures[] = {"components", "noise", "estimated_error"};
    lw_table table = {.alignment = "lrrrrl"};
    lw_table_header(&table, "features|width|components|noise|est. error|");
    json_t *errors = json_object();
    for (int i = 0; i <= LEARNERS; i++) {
        const char *name = lw_json_get_string(ranked[i], "name");
        double error = lw_json_get(ranked[i], "estimated_error");
        lw_table_cell(&table, "%s", name);
        lw_table_figure(&table, lw_json_get(ranked[i], "features"), NAN, 0);
        for (int f = 0; f < LW_COUNT(figures); f++)
            lw_table_figure(&table, figure_of(ranked[i], figures[f], ""),
                            figure_of(ranked[i], figures[f], "_sd"), f ? 3 : 0);
        lw_table_bar(&table, error);
        if (strcmp(name, "pixels") == 0) lw_table_mark(&table);
        lw_json_set(errors, name, lw_json_real(error), &lab->failed);
    }
    lw_lab_table(lab, &table, "ranking");
    lw_lab_json(lab, errors, "estimated_error");
}

static void compare(lw_lab *lab, const char *better, const char *worse, const char *claim) {
    const json_t *errors = json_object_get(lab->numbers, "estimated_error");
    double a = lw_json_get(errors, better), b = lw_json_get(errors, worse);
    lw_lab_claim(lab, a < b, claim, "estimated error %.3f for %s, %.3f for %s", a, better, b,
                 worse);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_digits digits;
    lw_result *analysis;
    lw_layers *all = lw_layers_create();
    if (!all) return lw_fail_memory(err);
    LW_TRY(lw_lab_keep_layers(lab, all, err));
    LW_TRY(lw_lab_digits(lab, 5000, &digits, err));
    LW_TRY(lw_layers_add(all, "pixels", digits.test.inputs, err));
    for (int i = 0; i < LEARNERS; i++) LW_TRY(add_features(lab, i, &digits, all, err));
    LW_TRY(lw_lab_analyze(lab, all, digits.test.labels, &analysis, err, "%s",
                          lab->quick ? "samples=100 repeats=1" : "samples=1000 repeats=3"));

    const json_t *ranked[LEARNERS + 1];
    for (int i = 0; i <= LEARNERS; i++)
        ranked[i] = json_array_get(json_object_get(analysis->json, "layers"), i);
    qsort(ranked, LEARNERS + 1, sizeof *ranked, by_error);
    tabulate(lab, ranked);
    compare(lab, lw_json_get_string(ranked[0], "name"), "pixels",
            "Features learned without labels can simplify the task");
    compare(lab, "two denoising autoencoders", "denoising autoencoder",
            "A second autoencoder improves on the first");
    compare(lab, "two RBMs", "RBM", "A second RBM improves on the first");
    return LW_OK;
}

const lw_experiment lw_experiment_learners = {
    "learners", "All learners' features, ranked by the kernel analysis", "mnist", run};
