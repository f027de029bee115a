/* Activations and gradients by depth, for each initialisation and nonlinearity (Glorot and Bengio
 * 2010). */
#include "experiments/tutorial.h"

enum { SIGMOID, TANH, SOFTSIGN, RECTIFIER, UNITS, STARTS = 2, DEPTH = 5, MOST_ENTRIES = 20 };

static const char *const units[UNITS] = {"sigmoid", "tanh", "softsign", "relu"};
static const char *const starts[STARTS] = {"uniform", "glorot"};
static const char *const layers[DEPTH] = {"1", "2", "3", "4", "5"};

enum { ACTIVATIONS, GRADIENTS, RESULT, NONLINEARITY };

static const lw_claim claims[] = {
    [ACTIVATIONS] = {"The initialisation decides how activations fade with depth",
                     "fall in the share that five tanh layers leave, from Glorot's weights to "
                     "those within 1/√inputs",
                     LW_CLEAR_CHANGE},
    [GRADIENTS] = {"It decides how gradients fade on the way down",
                   "the same fall for the gradients", LW_CLEAR_CHANGE},
    [RESULT] = {"It makes a difference to the result",
                "fall in the test error of tanh, to Glorot's weights", LW_CLEAR_CHANGE},
    [NONLINEARITY] = {"So does the nonlinearity", "fall in the test error from sigmoid to tanh",
                      LW_CLEAR_CHANGE},
    {0},
};

typedef struct {
    lw_training_log first_step, log;
    double error;
} trial;

static double size_at(const lw_training_log *log, int layer, bool gradient) {
    return (gradient ? log->layers[layer].gradient_rms
                     : log->layers[layer].activation_sd)[log->count - 1];
}

static lw_status run_trial(lw_replicate *rep, const lw_digits *digits, int unit, int start,
                           trial *out, lw_error *err) {
    lw_train_config config = {digits->train.inputs, digits->train.labels};
    int steps = rep->quick ? MOST_ENTRIES : 2000;
    lw_model *model;

    for (int whole = 0; whole < 2; whole++)
        LW_TRY(lw_rep_train(rep, "mlp", &config, &model, whole ? &out->log : &out->first_step, err,
                            "hidden=%s activation=%s weights=%s optimizer=sgd rate=0.05 "
                            "schedule=constant batch=50 steps=%d log-every=%d",
                            rep->quick ? "20,20,20,20,20" : "200,200,200,200,200", units[unit],
                            starts[start], whole ? steps : 1, steps / MOST_ENTRIES));

    return lw_rep_percent_wrong(rep, model, digits->test, &out->error, err);
}

static void by_depth(lw_replicate *rep, trial trials[UNITS][STARTS], bool gradient, bool trained,
                     const char *title) {
    const char *key = gradient ? "gradient_rms" : "activation_sd";
    lw_figure figure = {
        .title = title, .x = {"hidden layer", .names = layers, .count = DEPTH}, .y = {.log = true}};
    for (int unit = 0; unit < UNITS; unit++)
        for (int start = 0; start < STARTS; start++) {
            const trial *t = &trials[unit][start];
            double values[DEPTH];
            for (int l = 0; l < DEPTH; l++)
                values[l] = size_at(trained ? &t->log : &t->first_step, l, gradient);
            const char *name = lw_pool_format(&figure.pool, "%s, %s", units[unit], starts[start]);
            lw_figure_add(&figure, (lw_series){name, LW_PATH, DEPTH, .y = values,
                                               .colour = unit + 1, .dashed = start == 0});
            lw_rep_numbers(rep, values, DEPTH, "%s_%s_%s_%s", units[unit], starts[start], key,
                           trained ? "trained" : "initial");
        }
    lw_rep_figure(rep, &figure);
}

static void over_training(lw_replicate *rep, const trial *t, const char *title) {
    lw_figure figure = {
        .title = title, .x = {"step"}, .y = {"mean activation ± deviation"}, .ordered = true};
    for (int l = 0; l < DEPTH; l++)
        lw_figure_add(&figure,
                      (lw_series){lw_pool_format(&figure.pool, "layer %d", l + 1), LW_LINE,
                                  t->log.count, t->log.steps, t->log.layers[l].activation_mean,
                                  t->log.layers[l].activation_sd});
    lw_rep_figure(rep, &figure);
}

/* What is left of a signal after it has passed all layers: upwards, or for gradients downwards. */
static double share_left(const trial *t, bool gradient) {
    double ratio =
        size_at(&t->first_step, DEPTH - 1, gradient) / size_at(&t->first_step, 0, gradient);
    return gradient ? 1 / ratio : ratio;
}

static void show(lw_replicate *rep, trial trials[UNITS][STARTS]) {
    by_depth(rep, trials, false, false, "Deviation of the activations, at the start");
    by_depth(rep, trials, true, false, "Size of the gradients, at the start");
    by_depth(rep, trials, false, true, "Deviation of the activations, after training");
    by_depth(rep, trials, true, true, "Size of the gradients, after training");
    over_training(rep, &trials[SIGMOID][0], "Sigmoid layers during training");
    over_training(rep, &trials[TANH][0], "Tanh layers during training");

    lw_table table = {.alignment = "lrr"};
    lw_table_header(&table, "test error, %|uniform|glorot");
    for (int unit = 0; unit < UNITS; unit++) {
        lw_table_cell(&table, "%s", units[unit]);
        for (int start = 0; start < STARTS; start++) {
            lw_table_figure(&table, trials[unit][start].error, NAN, 2);
            lw_rep_number(rep, trials[unit][start].error, "%s_%s_percent_wrong", units[unit],
                          starts[start]);
        }
    }
    lw_rep_table(rep, &table, "errors");
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_digits digits;
    trial trials[UNITS][STARTS];
    const trial *plain = &trials[TANH][0], *glorot = &trials[TANH][1],
                *sigmoid = &trials[SIGMOID][1];
    LW_TRY(lw_rep_digits(rep, 10000, &digits, err));
    if (rep->control) plain = sigmoid = glorot;
    for (int unit = 0; unit < UNITS; unit++)
        for (int start = 0; start < STARTS; start++) {
            trial *t = &trials[unit][start];
            if (rep->shown || t == plain || t == glorot || t == sigmoid)
                LW_TRY(run_trial(rep, &digits, unit, start, t, err));
        }
    if (rep->shown) show(rep, trials);
    lw_rep_claim(rep, ACTIVATIONS, lw_fall(share_left(glorot, false), share_left(plain, false)));
    lw_rep_claim(rep, GRADIENTS, lw_fall(share_left(glorot, true), share_left(plain, true)));
    lw_rep_claim(rep, RESULT, lw_fall(plain->error, glorot->error));
    lw_rep_claim(rep, NONLINEARITY, lw_fall(sigmoid->error, glorot->error));
    return LW_OK;
}

const lw_experiment lw_experiment_initialisation = {
    "initialisation",
    "Activations and gradients by depth, initialisation and nonlinearity",
    "mnist",
    run,
    claims,
    LW_SWITCHED_OFF,
    "Every network has tanh units and Glorot's weights.",
    .size = "10000 digits; five layers of 200 units, 2000 steps of gradient descent."};
