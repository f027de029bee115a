/* Figure 3.8: how early an MLP discriminates, against a CNN and by its width. Each network is
 * trained on 10000 digits until it misses 2.5% of them. */
#include <string.h>

#include "experiments/profiles.h"

enum {
    ROWS = 10000,
    CHECK_EVERY = 250,
    MOST_STEPS = 10000,
    QUICK_STEPS = 20,
    DEPTH = 3,
    WIDTHS = 3
};

static const double ENOUGH = 0.025;

typedef struct {
    lw_lab *lab;
    lw_mnist mnist;
    double error; /* on the training rows, at the last check */
} study;

static lw_status stop_when_good(void *user, const lw_model *model, lw_history *history,
                                lw_error *err) {
    study *s = user;
    lw_result *score;
    LW_TRY(lw_lab_score(s->lab, model, s->mnist.train, s->mnist.train_labels, &score, err, " "));
    s->error = lw_result_number(score, "error");
    history->stop = s->error <= ENOUGH;
    return LW_OK;
}

/* e(10) of the input and both hidden layers; a convolution counts together with its pooling. */
static lw_status measure(study *s, const lw_model *model, double errors[DEPTH], lw_error *err) {
    lw_lab *lab = s->lab;
    const lw_layers *all;
    lw_layers *layers = lw_layers_create();
    lw_result *analysis;
    LW_TRY(lw_lab_keep_layers(lab, layers, err));
    LW_TRY(lw_lab_encode(lab, model, s->mnist.test, &all, err, " "));
    for (int64_t i = 0; i < all->count - 1; i++)
        if (strncmp(all->items[i].name, "conv", 4) != 0)
            LW_TRY(lw_layers_add(layers, all->items[i].name, all->items[i].array, err));
    LW_TRY(
        lw_lab_analyze(lab, layers, s->mnist.test_labels, &analysis, err, "samples=all rank=20"));
    for (int i = 0; i < DEPTH; i++) errors[i] = lw_result_number(analysis, "layers/%d/curve/10", i);
    return LW_OK;
}

static lw_status try_network(study *s, bool convolutional, int width, double errors[DEPTH],
                             lw_error *err) {
    lw_lab *lab = s->lab;
    int64_t kept = lab->kept_count;
    const char *kind = convolutional ? "cnn" : "mlp";
    lw_train_config config = {s->mnist.train, s->mnist.train_labels, .user = s,
                              .monitor = stop_when_good};
    lw_model *model;
    lw_result *record;
    LW_TRY(lw_lab_train(
        lab, kind, &config, &model, &record, err,
        "optimizer=sgd rate=1 schedule=constant batch=20 weights=normal activation=tanh "
        "scale-derivatives scale=global dropout=0 steps=%d log-every=%d %s=%d,%d",
        lab->quick ? QUICK_STEPS : MOST_STEPS, CHECK_EVERY,
        convolutional ? "hidden=0 pooling=mean channels" : "hidden", width, width));
    LW_TRY(measure(s, model, errors, err));
    lw_lab_json(lab, lw_json_reals(errors, DEPTH), "%s %d: e(10)", kind, width);
    lw_lab_number(lab, s->error, "%s %d: training error", kind, width);
    lw_lab_number(lab, lw_result_number(record, "steps"), "%s %d: steps", kind, width);
    lw_lab_release(lab, kept);
    return LW_OK;
}

static void draw(lw_lab *lab, const int widths[WIDTHS], double mlp[WIDTHS][DEPTH],
                 const double cnn[DEPTH]) {
    static const char *const layers[] = {"input", "layer 1", "layer 2"};
    const lw_figure blank = {.x = {.names = layers, .count = DEPTH}, .y = {"e(10)"}};
    lw_figure figure = blank;
    figure.title = "Architecture";
    lw_figure_add(&figure, (lw_series){"MLP", LW_PATH, DEPTH, .y = mlp[WIDTHS - 1]});
    lw_figure_add(&figure, (lw_series){"CNN", LW_PATH, DEPTH, .y = cnn});
    lw_lab_figure(lab, &figure);
    figure = blank;
    figure.title = "Units in each layer";
    for (int i = 0; i < WIDTHS; i++)
        lw_figure_add(&figure, (lw_series){lw_pool_format(&figure.pool, "%d", widths[i]), LW_PATH,
                                           DEPTH, .y = mlp[i]});
    lw_lab_figure(lab, &figure);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    const int *widths = lab->quick ? (const int[]){16, 32, 64} : (const int[]){100, 400, 1600};
    int64_t analysed = lab->quick ? 200 : 2000;
    study s = {lab};
    lw_mnist *mnist = &s.mnist;
    LW_TRY(lw_lab_mnist(lab, mnist, err));
    LW_TRY(lw_lab_rows(lab, mnist->train, NULL, ROWS, &mnist->train, err));
    LW_TRY(lw_lab_rows(lab, mnist->train_labels, NULL, ROWS, &mnist->train_labels, err));
    LW_TRY(lw_lab_rows(lab, mnist->test, NULL, analysed, &mnist->test, err));
    LW_TRY(lw_lab_rows(lab, mnist->test_labels, NULL, analysed, &mnist->test_labels, err));
    double mlp[WIDTHS][DEPTH], cnn[DEPTH], first[WIDTHS];
    for (int i = 0; i < WIDTHS; i++) {
        LW_TRY(try_network(&s, false, widths[i], mlp[i], err));
        first[WIDTHS - 1 - i] = mlp[i][1];
    }
    LW_TRY(try_network(&s, true, lab->quick ? 8 : 100, cnn, err));
    draw(lab, widths, mlp, cnn);
    lw_lab_claim(lab, cnn[1] > mlp[WIDTHS - 1][1], "The CNN discriminates later than the MLP",
                 "e(10) %s against %s", lw_profile_chain(lab, cnn, DEPTH, 3),
                 lw_profile_chain(lab, mlp[WIDTHS - 1], DEPTH, 3));
    lw_lab_claim(lab, lw_profile_falls(first, WIDTHS), "Wider MLPs discriminate later",
                 "the first layer's e(10) is %.3f, %.3f and %.3f with %d, %d and %d units",
                 mlp[0][1], mlp[1][1], mlp[2][1], widths[0], widths[1], widths[2]);
    return LW_OK;
}

const lw_experiment lw_experiment_early_discrimination = {
    "3.8", "Early discrimination by architecture and by width", "mnist", run};
