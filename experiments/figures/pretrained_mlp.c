/* The pretrained MLP of figure 3.8, against the same network from a random start. */
#include "experiments/boltzmann/zoo.h"

enum { SAMPLES = 10000, DIMENSIONS = 10 };

static const double TRAINING_ERROR = 0.025;

typedef struct {
    lw_lab *lab;
    lw_array *inputs, *labels;
    double error;
} watch;

static lw_status stop_when_fitted(void *user, const lw_model *model, lw_history *history,
                                  lw_error *err) {
    watch *w = user;
    lw_result *score;
    LW_TRY(
        lw_lab_score(w->lab, model, w->inputs, w->labels, &score, err, "threads=%d", lw_threads()));
    w->error = lw_json_get(score->json, "error");
    history->stop = w->error <= TRAINING_ERROR;
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    static const char *const names[] = {"MLP", "pretrained MLP"};
    const char *hidden = lab->quick ? "30,30" : "1600,1600";
    lw_corpus corpus;
    lw_mnist mnist;
    lw_trained stack;
    lw_by_layer errors[2];
    watch w = {lab};
    LW_TRY(lw_corpus_read(lab, LW_DIGITS, &corpus, err));
    LW_TRY(lw_lab_mnist(lab, &mnist, err));
    LW_TRY(lw_lab_rows(lab, mnist.train, NULL, SAMPLES, &w.inputs, err));
    LW_TRY(lw_lab_rows(lab, mnist.train_labels, NULL, SAMPLES, &w.labels, err));
    const char *words =
        lw_pool_format(&lab->pool, "hidden=%s method=cd batch=50 rate=0.1 hidden-bias=-2 epochs=%d",
                       hidden, lab->quick ? 1 : 5);
    if (!words) return lw_fail_memory(err);
    LW_TRY(lw_zoo_train(lab, "wide-stack", "stacked-rbm", &(lw_train_config){w.inputs}, words,
                        &stack, err));
    lw_page_paragraph(lab->page,
                      "Both networks learn from %d images by plain gradient descent, until 2.5%% "
                      "of them are misclassified.",
                      SAMPLES);
    for (int pretrained = 0; pretrained < 2; pretrained++) {
        lw_model *network;
        const lw_layers *layers;
        lw_array *inputs, *labels;
        lw_result *analysis;
        lw_train_config config = {w.inputs, w.labels, .init = pretrained ? stack.model : NULL,
                                  .user = &w, .monitor = stop_when_fitted};
        LW_TRY(lw_lab_train(
            lab, "mlp", &config, &network, NULL, err,
            "hidden=%s %s optimizer=sgd rate=0.1 schedule=constant batch=20 epochs=%d", hidden,
            pretrained ? "" : "activation=tanh scale=unit", lab->quick ? 1 : 30));
        lw_lab_number(lab, w.error, "%s: training error", names[pretrained]);
        LW_TRY(lw_lab_rows(lab, corpus.test, NULL, 2000, &inputs, err));
        LW_TRY(lw_lab_rows(lab, corpus.test_labels, NULL, 2000, &labels, err));
        LW_TRY(lw_lab_encode(lab, network, inputs, &layers, err, "threads=%d", lw_threads()));
        LW_TRY(lw_lab_analyze(lab, layers, labels, &analysis, err, "samples=all rank=50"));
        errors[pretrained] = lw_zoo_errors(analysis, DIMENSIONS);
    }
    lw_figure figure = lw_zoo_layer_figure("Error in ten dimensions", "e(10)");
    figure.x.names = (const char *const[]){"input", "layer 1", "layer 2", "output"};
    figure.x.count = 4;
    double early[2];
    for (int k = 0; k < 2; k++) {
        const double *e = errors[k].values;
        early[k] = (e[0] - e[1]) / (e[0] - e[3]);
        lw_zoo_add_layers(lab, &figure, names[k], errors[k]);
    }
    lw_lab_figure(lab, &figure);
    lw_lab_claim(lab, early[1] < early[0], "the pretrained network discriminates later",
                 "its first layer makes %.0f%% of the fall in e(10), against %.0f%%",
                 100 * early[1], 100 * early[0]);
    return LW_OK;
}

const lw_experiment lw_experiment_pretrained_mlp = {
    "3.8-pretrained", "A pretrained MLP discriminates later", "mnist", run};
