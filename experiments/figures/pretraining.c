/* Unsupervised pretraining against a random start, by depth (Erhan et al. 2010). */
#include "experiments/tutorial.h"

enum { RANDOM, RBMS, DENOISING, MODERN, STARTS, DEEPEST = 4, RATES = 2 };

static const char *const names[STARTS] = {"random start", "RBMs", "denoising autoencoders",
                                          "random start, rectifiers and Adam"};
static const char *const keys[STARTS] = {"random", "rbm", "denoising", "modern"};

enum { BY_RBMS, BY_DENOISING, DEPTH_HARMS };

static const lw_claim claims[] = {
    [BY_RBMS] = {"Pretraining by RBMs makes a deep network effective",
                 "fall in the test error with four layers, from a random start to RBMs",
                 LW_CLEAR_CHANGE},
    [BY_DENOISING] = {"So does pretraining by denoising autoencoders",
                      "fall in that error, from a random start to autoencoders", LW_CLEAR_CHANGE},
    [DEPTH_HARMS] = {"From a random start, deep sigmoid networks fail to train",
                     "fall in the test error from four layers to one", LW_CLEAR_CHANGE},
    {0},
};

typedef struct {
    lw_digits digits;
    int width, depths;
    double epochs;
    double rates[STARTS][DEEPEST]; /* chosen on the validation images */
    double errors[STARTS][DEEPEST];
} comparison;

static const char *layers_of(lw_replicate *rep, const comparison *s, int depth) {
    const char *list = lw_pool_format(&rep->pool, "%d", s->width);
    for (int l = 1; list && l < depth; l++)
        list = lw_pool_format(&rep->pool, "%s,%d", list, s->width);
    return list ? list : "";
}

static lw_status fine_tune(lw_replicate *rep, const comparison *s, int start, const lw_model *init,
                           int depth, double rate, lw_model **model, lw_error *err) {
    lw_train_config config = {s->digits.train.inputs, s->digits.train.labels, init};
    return lw_rep_train(rep, "mlp", &config, model, NULL, err,
                        "hidden=%s scale=unit batch=50 epochs=%g rate=%g %s",
                        layers_of(rep, s, depth), s->epochs, rate,
                        start == MODERN ? "" : "activation=sigmoid optimizer=sgd");
}

static lw_status measure(lw_replicate *rep, comparison *s, int start, const lw_model *init,
                         int depth, lw_error *err) {
    static const double rates[2][RATES] = {{0.5, 2}, {0.002, 0.006}};
    double *rate = &s->rates[start][depth - 1], least = INFINITY, error;
    int64_t owned = rep->owned_count;
    lw_model *best = NULL, *model;
    for (int r = 0; r < RATES; r++) {
        double tried = rates[start == MODERN][r];
        LW_TRY(fine_tune(rep, s, start, init, depth, tried, &model, err));
        LW_TRY(lw_rep_percent_wrong(rep, model, s->digits.validation, &error, err));
        if (error < least) least = error, best = model, *rate = tried;
    }
    LW_TRY(lw_rep_percent_wrong(rep, best, s->digits.test, &s->errors[start][depth - 1], err));
    lw_rep_release(rep, owned);
    return LW_OK;
}

/* A greedy stack's lower layers do not depend on those above, so one serves every depth. */
static lw_status train_all(lw_replicate *rep, comparison *s, lw_error *err) {
    lw_model *stacks[STARTS] = {0};
    lw_train_config config = {s->digits.train.inputs};
    const char *layers = layers_of(rep, s, s->depths);
    LW_TRY(lw_rep_train(rep, "stacked-rbm", &config, &stacks[RBMS], NULL, err,
                        "hidden=%s method=cd batch=50 rate=0.1 epochs=%g", layers, s->epochs));
    LW_TRY(lw_rep_train(rep, "autoencoder", &config, &stacks[DENOISING], NULL, err,
                        "hidden=%s scale=unit mask=0.25 tied stacking=greedy batch=50 rate=0.01 "
                        "epochs=%g",
                        layers, s->epochs));
    for (int start = 0; start < STARTS; start++)
        for (int depth = 1; depth <= s->depths; depth++)
            if (rep->shown || (start != MODERN && depth == s->depths) ||
                (start == RANDOM && depth == 1))
                LW_TRY(measure(rep, s, start, stacks[start], depth, err));
    return LW_OK;
}

static void show(lw_replicate *rep, const comparison *s) {
    static const char *const depths[DEEPEST] = {"1", "2", "3", "4"};
    lw_figure figure = {.title = "Test error by depth",
                        .x = {"hidden layers", .names = depths, .count = s->depths},
                        .y = {"test error, %", .log = true}};
    lw_table table = {.alignment = "lrrr"};
    lw_table_header(&table, "start|hidden layers|rate|test error, %");
    for (int start = 0; start < STARTS; start++) {
        const double *errors = s->errors[start];
        for (int d = 0; d < s->depths; d++) {
            lw_table_cell(&table, "%s", names[start]);
            lw_table_cell(&table, "%d", d + 1);
            lw_table_cell(&table, "%g", s->rates[start][d]);
            lw_table_figure(&table, errors[d], NAN, 2);
        }
        lw_figure_add(&figure, (lw_series){names[start], LW_PATH, s->depths, .y = errors,
                                           .dashed = start == MODERN});
        lw_rep_numbers(rep, errors, s->depths, "%s_percent_wrong", keys[start]);
    }
    lw_rep_figure(rep, &figure);
    lw_rep_table(rep, &table, "errors");
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    comparison s = rep->quick ? (comparison){.width = 16, .depths = 2, .epochs = 2}
                              : (comparison){.width = 100, .depths = DEEPEST, .epochs = 10};
    LW_TRY(lw_rep_digits(rep, 5000, &s.digits, err));
    LW_TRY(train_all(rep, &s, err));
    if (rep->shown) show(rep, &s);
    int last = s.depths - 1;
    lw_rep_claim(rep, BY_RBMS, lw_fall(s.errors[RANDOM][last], s.errors[RBMS][last]));
    lw_rep_claim(rep, BY_DENOISING, lw_fall(s.errors[RANDOM][last], s.errors[DENOISING][last]));
    lw_rep_claim(rep, DEPTH_HARMS, lw_fall(s.errors[RANDOM][last], s.errors[RANDOM][0]));
    return LW_OK;
}

const lw_experiment lw_experiment_pretraining = {
    "pretraining",
    "Pretraining by RBMs and by denoising autoencoders, by depth",
    "mnist",
    run,
    claims,
    LW_UNTRAINED,
    .seeds = 5,
    .size = "5000 digits; layers of 100 units, 10 epochs for each and for fine-tuning.",
    .settings = "Each network takes the better of the rates 0.5 and 2 on validation digits. The "
                "figure adds rectifiers with Adam, which need no pretraining."};
