/* Activations and gradients by depth, for each initialisation and nonlinearity (Glorot and Bengio
 * 2010). */
#include "experiments/tutorial.h"

enum { SIGMOID, TANH, SOFTSIGN, RECTIFIER, UNITS, STARTS = 2, DEPTH = 5, MOST_ENTRIES = 20 };

static const char *const units[UNITS] = {"sigmoid", "tanh", "softsign", "relu"};
static const char *const starts[STARTS] = {"uniform", "glorot"};
static const char *const layers[DEPTH] = {"1", "2", "3", "4", "5"};

typedef struct {
    const lw_result *first_step, *record;
    double error;
} trial;

static double figure_at(const lw_result *record, int entry, int layer, const char *key) {
    return lw_result_number(record, "history/%d/layers/%d/%s", entry, layer, key);
}

static lw_status run_trial(lw_lab *lab, const lw_digits *digits, int unit, int start, trial *out,
                           lw_error *err) {
    lw_train_config config = {digits->train.inputs, digits->train.labels};
    int steps = lab->quick ? MOST_ENTRIES : 2000;
    lw_model *model;
    lw_result *records[2];
    for (int whole = 0; whole < 2; whole++)
        LW_TRY(lw_lab_train(lab, "mlp", &config, &model, &records[whole], err,
                            "hidden=%s activation=%s weights=%s optimizer=sgd rate=0.05 "
                            "schedule=constant batch=50 steps=%d log-every=%d",
                            lab->quick ? "20,20,20,20,20" : "200,200,200,200,200", units[unit],
                            starts[start], whole ? steps : 1, steps / MOST_ENTRIES));
    *out = (trial){records[0], records[1]};
    return lw_lab_percent_wrong(lab, model, digits->test, &out->error, err);
}

static void by_depth(lw_lab *lab, trial trials[UNITS][STARTS], const char *key, bool trained,
                     const char *title) {
    lw_figure figure = {
        .title = title, .x = {"hidden layer", .names = layers, .count = DEPTH}, .y = {.log = true}};
    for (int unit = 0; unit < UNITS; unit++)
        for (int start = 0; start < STARTS; start++) {
            const trial *t = &trials[unit][start];
            double values[DEPTH];
            for (int l = 0; l < DEPTH; l++)
                values[l] = trained ? figure_at(t->record, MOST_ENTRIES - 1, l, key)
                                    : figure_at(t->first_step, 0, l, key);
            const char *name = lw_pool_format(&figure.pool, "%s, %s", units[unit], starts[start]);
            lw_figure_add(&figure, (lw_series){name, LW_PATH, DEPTH, .y = values,
                                               .colour = unit + 1, .dashed = start == 0});
            lw_lab_json(lab, lw_json_reals(values, DEPTH), "%s_%s_%s_%s", units[unit],
                        starts[start], key, trained ? "trained" : "initial");
        }
    lw_lab_figure(lab, &figure);
}

static void over_training(lw_lab *lab, const trial *t, const char *title) {
    lw_figure figure = {
        .title = title, .x = {"step"}, .y = {"mean activation ± deviation"}, .ordered = true};
    for (int l = 0; l < DEPTH; l++) {
        double steps[MOST_ENTRIES], means[MOST_ENTRIES], spreads[MOST_ENTRIES];
        for (int entry = 0; entry < MOST_ENTRIES; entry++) {
            steps[entry] = lw_result_number(t->record, "history/%d/step", entry);
            means[entry] = figure_at(t->record, entry, l, "activation_mean");
            spreads[entry] = figure_at(t->record, entry, l, "activation_sd");
        }
        lw_figure_add(&figure, (lw_series){lw_pool_format(&figure.pool, "layer %d", l + 1), LW_LINE,
                                           MOST_ENTRIES, steps, means, spreads});
    }
    lw_lab_figure(lab, &figure);
}

/* What is left of a signal after it has passed all layers: upwards, or for gradients downwards. */
static double share_left(const trial *t, bool gradient) {
    const char *key = gradient ? "gradient_rms" : "activation_sd";
    double ratio =
        figure_at(t->first_step, 0, DEPTH - 1, key) / figure_at(t->first_step, 0, 0, key);
    return gradient ? 1 / ratio : ratio;
}

static void judge(lw_lab *lab, trial trials[UNITS][STARTS]) {
    static const char *const claims[] = {
        "With weights within 1/sqrt(inputs) activations fade upwards, and far less with Glorot's",
        "Gradients likewise fade downwards, and far less with Glorot's weights"};
    const trial *tanh = trials[TANH];
    for (int gradient = 0; gradient < 2; gradient++) {
        double plain = share_left(&tanh[0], gradient), glorot = share_left(&tanh[1], gradient);
        lw_lab_claim(lab, plain < 0.25 && glorot > 2 * plain, claims[gradient],
                     "five tanh layers leave %.2f of the signal, against %.2f", plain, glorot);
    }
    lw_lab_claim(lab, tanh[1].error < 0.9 * tanh[0].error, "The initialisation changes the result",
                 "tanh errs on %.2f%% from Glorot's weights, and on %.2f%% from the others",
                 tanh[1].error, tanh[0].error);
    lw_lab_claim(lab, trials[SIGMOID][1].error > 2 * tanh[1].error,
                 "Deep sigmoid networks learn much more slowly",
                 "%.1f%% wrong, against %.2f%% for tanh, both from Glorot's weights",
                 trials[SIGMOID][1].error, tanh[1].error);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_digits digits;
    trial trials[UNITS][STARTS];
    LW_TRY(lw_lab_digits(lab, 10000, &digits, err));
    for (int unit = 0; unit < UNITS; unit++)
        for (int start = 0; start < STARTS; start++)
            LW_TRY(run_trial(lab, &digits, unit, start, &trials[unit][start], err));
    by_depth(lab, trials, "activation_sd", false, "Deviation of the activations, at the start");
    by_depth(lab, trials, "gradient_rms", false, "Size of the gradients, at the start");
    by_depth(lab, trials, "activation_sd", true, "Deviation of the activations, after training");
    by_depth(lab, trials, "gradient_rms", true, "Size of the gradients, after training");
    over_training(lab, &trials[SIGMOID][0], "Sigmoid layers during training");
    over_training(lab, &trials[TANH][0], "Tanh layers during training");

    lw_table table = {.alignment = "lrr"};
    lw_table_header(&table, "test error, %|uniform|glorot");
    for (int unit = 0; unit < UNITS; unit++) {
        lw_table_cell(&table, "%s", units[unit]);
        for (int start = 0; start < STARTS; start++) {
            lw_table_figure(&table, trials[unit][start].error, NAN, 2);
            lw_lab_number(lab, trials[unit][start].error, "%s_%s_percent_wrong", units[unit],
                          starts[start]);
        }
    }
    lw_lab_table(lab, &table, "errors");
    judge(lab, trials);
    return LW_OK;
}

const lw_experiment lw_experiment_initialisation = {
    "initialisation", "Activations and gradients by depth, initialisation and nonlinearity",
    "mnist", run};
