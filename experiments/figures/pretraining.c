/* Unsupervised pretraining against a random start, by depth (Erhan et al. 2010). */
#include "experiments/tutorial.h"

enum { RANDOM, RBMS, DENOISING, MODERN, STARTS, DEEPEST = 4, RATES = 2 };

static const char *const names[STARTS] = {"random start", "RBMs", "denoising autoencoders",
                                          "random start, rectifiers and Adam"};
static const char *const keys[STARTS] = {"random", "rbm", "denoising", "modern"};

typedef struct {
    lw_digits digits;
    int width, seeds, depths;
    double epochs;
    double rates[STARTS][DEEPEST]; /* chosen with the first seed, on the validation images */
    lw_moments errors[STARTS][DEEPEST];
} study;

static const char *layers_of(lw_lab *lab, const study *s, int depth) {
    const char *list = lw_pool_format(&lab->pool, "%d", s->width);
    for (int l = 1; list && l < depth; l++)
        list = lw_pool_format(&lab->pool, "%s,%d", list, s->width);
    return list ? list : "";
}

static lw_status fine_tune(lw_lab *lab, const study *s, int start, const lw_model *init, int depth,
                           double rate, int64_t seed, lw_model **model, lw_error *err) {
    lw_train_config config = {s->digits.train.inputs, s->digits.train.labels, init};
    return lw_lab_train(lab, "mlp", &config, model, NULL, err,
                        "hidden=%s scale=unit batch=50 epochs=%g rate=%g seed=%lld %s",
                        layers_of(lab, s, depth), s->epochs, rate, (long long)seed,
                        start == MODERN ? "" : "activation=sigmoid optimizer=sgd");
}

static lw_status measure(lw_lab *lab, study *s, int start, const lw_model *init, int depth,
                         int64_t seed, lw_error *err) {
    static const double rates[2][RATES] = {{0.5, 2}, {0.002, 0.006}};
    double *rate = &s->rates[start][depth - 1], least = INFINITY, error;
    int64_t kept = lab->kept_count;
    lw_model *best = NULL, *model;
    if (*rate > 0) LW_TRY(fine_tune(lab, s, start, init, depth, *rate, seed, &best, err));
    for (int r = 0, choosing = !best; choosing && r < RATES; r++) {
        double tried = rates[start == MODERN][r];
        LW_TRY(fine_tune(lab, s, start, init, depth, tried, seed, &model, err));
        LW_TRY(lw_lab_percent_wrong(lab, model, s->digits.validation, &error, err));
        if (error < least) least = error, best = model, *rate = tried;
    }
    LW_TRY(lw_lab_percent_wrong(lab, best, s->digits.test, &error, err));
    lw_moments_add(&s->errors[start][depth - 1], error);
    lw_lab_release(lab, kept);
    return LW_OK;
}

/* A greedy stack's lower layers do not depend on those above, so one serves every depth. */
static lw_status run_seed(lw_lab *lab, study *s, int64_t seed, lw_error *err) {
    lw_model *stacks[STARTS] = {0};
    lw_train_config config = {s->digits.train.inputs};
    const char *layers = layers_of(lab, s, s->depths);
    LW_TRY(lw_lab_train(lab, "stacked-rbm", &config, &stacks[RBMS], NULL, err,
                        "hidden=%s method=cd batch=50 rate=0.1 epochs=%g seed=%lld", layers,
                        s->epochs, (long long)seed));
    LW_TRY(lw_lab_train(lab, "autoencoder", &config, &stacks[DENOISING], NULL, err,
                        "hidden=%s scale=unit mask=0.25 tied stacking=greedy batch=50 rate=0.01 "
                        "epochs=%g seed=%lld",
                        layers, s->epochs, (long long)seed));
    for (int start = 0; start < STARTS; start++)
        for (int depth = 1; depth <= s->depths; depth++)
            LW_TRY(measure(lab, s, start, stacks[start], depth, seed, err));
    return LW_OK;
}

static void show(lw_lab *lab, const study *s) {
    static const char *const depths[DEEPEST] = {"1", "2", "3", "4"};
    lw_figure figure = {.title = "Test error by depth",
                        .x = {"hidden layers", .names = depths, .count = s->depths},
                        .y = {"test error, %", .log = true}};
    lw_table table = {.alignment = "lrrr"};
    lw_table_header(&table, "start|hidden layers|rate|test error, %");
    for (int start = 0; start < STARTS; start++) {
        double means[DEEPEST], spreads[DEEPEST];
        for (int d = 0; d < s->depths; d++) {
            means[d] = s->errors[start][d].mean;
            spreads[d] = lw_moments_deviation(&s->errors[start][d]);
            lw_table_cell(&table, "%s", names[start]);
            lw_table_cell(&table, "%d", d + 1);
            lw_table_cell(&table, "%g", s->rates[start][d]);
            lw_table_figure(&table, means[d], spreads[d], 2);
        }
        lw_figure_add(&figure, (lw_series){names[start], LW_PATH, s->depths, .y = means,
                                           .spread = spreads, .dashed = start == MODERN});
        lw_lab_json(lab, lw_json_reals(means, s->depths), "%s_percent_wrong", keys[start]);
    }
    lw_lab_figure(lab, &figure);
    lw_lab_table(lab, &table, "errors");
}

static void judge(lw_lab *lab, const study *s) {
    static const char *const claims[] = {
        [RBMS] = "Pretraining by RBMs beats a random start at every depth",
        [DENOISING] = "Pretraining by denoising autoencoders beats a random start at every depth"};
    const lw_moments *random = s->errors[RANDOM];
    int last = s->depths - 1;
    for (int start = RBMS; start <= DENOISING; start++) {
        const lw_moments *own = s->errors[start];
        bool held = true;
        for (int d = 0; d <= last; d++) held &= lw_clearly_below(&own[d], &random[d]);
        lw_lab_claim(lab, held, claims[start],
                     "%.2f%% against %.2f%% with one layer, %.2f%% against %.2f%% with %d",
                     own->mean, random->mean, own[last].mean, random[last].mean, s->depths);
    }
    lw_lab_claim(
        lab, lw_clearly_below(random, &random[last]),
        "From a random start, a deep network does worse than a shallow one",
        "%.2f%% against %.2f%% with sigmoids; with rectifiers and Adam, %.2f%% against %.2f%%",
        random[last].mean, random->mean, s->errors[MODERN][last].mean, s->errors[MODERN]->mean);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    study s = lab->quick ? (study){.width = 16, .seeds = 2, .depths = 2, .epochs = 2}
                         : (study){.width = 100, .seeds = 3, .depths = DEEPEST, .epochs = 10};
    LW_TRY(lw_lab_digits(lab, 5000, &s.digits, err));
    for (int i = 0; i < s.seeds; i++) LW_TRY(run_seed(lab, &s, lab->seed + i, err));
    lw_page_paragraph(lab->page,
                      "%lld training digits, layers of %d units, %g epochs for each layer and for "
                      "fine-tuning, %d seeds. Each rate is the better of two on validation digits.",
                      (long long)s.digits.train.inputs->rows, s.width, s.epochs, s.seeds);
    show(lab, &s);
    judge(lab, &s);
    return LW_OK;
}

const lw_experiment lw_experiment_pretraining = {
    "pretraining", "Pretraining by RBMs and by denoising autoencoders, by depth", "mnist", run};
