/* Whether there is a critical period (Erhan et al. 2010). A network sees each digit once, at a
 * constant rate. One tenth of the stream is replaced by other digits, and the outputs are compared.
 */
#include "experiments/tutorial.h"

enum { PARTS = 10, LAYERS = 3 };

typedef struct {
    lw_split stream; /* its last part is spare */
    lw_split test;
    int64_t part_rows;
    lw_moments variances[PARTS], flips[PARTS], late[PARTS];
    lw_matrix weights[PARTS + 1][LAYERS]; /* of one run: at the start, and after each part */
} study;

static lw_status snapshot(lw_lab *lab, const lw_model *model, lw_matrix *weights, lw_error *err) {
    for (int l = 0; l < LAYERS; l++) {
        lw_matrix now = lw_model_find(model, "hidden%d.weights", l + 1);
        if (!weights[l].data)
            weights[l] = lw_matrix_new(&lab->pool, now.type, now.rows, now.columns);
        if (!weights[l].data) return lw_fail_memory(err);
        lw_matrix_copy(weights[l], now);
    }
    return LW_OK;
}

typedef struct {
    lw_lab *lab;
    study *s;
} watcher;

static lw_status monitor(void *user, const lw_model *model, lw_history *history, lw_error *err) {
    watcher *w = user;
    return snapshot(w->lab, model, w->s->weights[history->count], err);
}

/* `replaced` is a part, or -1 for none; that run's weights are recorded. */
static lw_status train(lw_lab *lab, study *s, int replaced, bool learns, int64_t seed,
                       lw_model **model, lw_error *err) {
    int64_t count = PARTS * s->part_rows, *rows = LW_NEW(&lab->pool, int64_t, count);
    if (!rows) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++)
        rows[i] = i / s->part_rows == replaced ? count + i % s->part_rows : i;
    lw_array *inputs, *labels;
    LW_TRY(lw_lab_rows(lab, s->stream.inputs, rows, count, &inputs, err));
    LW_TRY(lw_lab_rows(lab, s->stream.labels, rows, count, &labels, err));
    watcher w = {lab, s};
    lw_train_config config = {inputs, labels, .user = &w, .monitor = replaced < 0 ? monitor : NULL};
    long long steps = s->part_rows / 25;
    return lw_lab_train(lab, "mlp", &config, model, NULL, err,
                        "hidden=100,100,100 activation=tanh optimizer=sgd rate=0.1 scale=unit "
                        "schedule=constant no-shuffle batch=25 steps=%lld log-every=%lld seed=%lld",
                        learns ? PARTS * steps : 0, steps, (long long)seed);
}

static lw_status outputs_of(lw_lab *lab, const study *s, const lw_model *model,
                            const lw_array **chances, lw_error *err) {
    lw_result *result;
    LW_TRY(lw_model_predict(model, s->test.inputs, NULL, &result, err));
    LW_TRY(lw_lab_keep_result(lab, result, err));
    *chances = lw_layers_array(result->arrays, lw_layers_find(result->arrays, "probabilities"));
    return LW_OK;
}

/* The variance between two runs, summed over the classes, for an average digit. */
static double variance_between(const lw_array *first, const lw_array *second) {
    const float *a = first->data, *b = second->data;
    double sum = 0;
    for (int64_t i = 0; i < first->rows * first->columns; i++) sum += pow(a[i] - b[i], 2) / 2;
    return sum / (double)first->rows;
}

static double percent_of_other_sign(const lw_matrix *first, const lw_matrix *second) {
    double others = 0, count = 0;
    for (int l = 0; l < LAYERS; l++)
        for (int64_t i = 0; i < first[l].rows; i++)
            for (int64_t j = 0; j < first[l].columns; j++, count++)
                others +=
                    (lw_matrix_get(first[l], i, j) > 0) != (lw_matrix_get(second[l], i, j) > 0);
    return 100 * others / count;
}

static lw_status run_seed(lw_lab *lab, study *s, int64_t seed, lw_error *err) {
    int64_t kept = lab->kept_count;
    const lw_array *usual, *changed;
    lw_model *model;
    LW_TRY(train(lab, s, -1, false, seed, &model, err));
    LW_TRY(snapshot(lab, model, s->weights[0], err));
    LW_TRY(train(lab, s, -1, true, seed, &model, err));
    LW_TRY(outputs_of(lab, s, model, &usual, err));
    for (int part = 0; part < PARTS; part++) {
        lw_moments_add(&s->flips[part],
                       percent_of_other_sign(s->weights[part], s->weights[part + 1]));
        lw_moments_add(&s->late[part], percent_of_other_sign(s->weights[part], s->weights[PARTS]));
        LW_TRY(train(lab, s, part, true, seed, &model, err));
        LW_TRY(outputs_of(lab, s, model, &changed, err));
        lw_moments_add(&s->variances[part], variance_between(usual, changed));
    }
    lw_lab_release(lab, kept);
    return LW_OK;
}

static void plot(lw_lab *lab, const lw_moments *values, const char *key, lw_figure figure) {
    double parts[PARTS], means[PARTS], spreads[PARTS];
    for (int part = 0; part < PARTS; part++) {
        parts[part] = part + 1;
        means[part] = values[part].mean;
        spreads[part] = lw_moments_deviation(&values[part]);
    }
    figure.x.label = "tenth of the stream";
    lw_figure_add(&figure, (lw_series){NULL, LW_PATH, PARTS, parts, means, spreads});
    lw_lab_figure(lab, &figure);
    lw_lab_json(lab, lw_json_reals(means, PARTS), "%s", key);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_digits digits;
    LW_TRY(lw_lab_digits(lab, 55000, &digits, err));
    study s = {digits.train, digits.test, digits.train.inputs->rows / (PARTS + 1) / 25 * 25};
    for (int i = 0; i < 2; i++) LW_TRY(run_seed(lab, &s, lab->seed + i, err));
    plot(lab, s.variances, "output_variance",
         (lw_figure){"What replacing a tenth does to the outputs", .y = {"variance", .log = true}});
    plot(lab, s.flips, "percent_flipped",
         (lw_figure){"Weights that change sign in each tenth", .y = {"% of the weights"}});
    plot(lab, s.late, "percent_unsettled",
         (lw_figure){"Weights without their final sign as a tenth begins",
                     .y = {"% of the weights"}});

    lw_moments middle = {0};
    for (int part = 3; part < 7; part++) lw_moments_add(&middle, s.variances[part].mean);
    lw_lab_claim(
        lab, lw_clearly_below(&middle, s.variances),
        "The first examples shape the network more than later ones",
        "output variance %.4f from the first tenth, %.4f from the middle ones, %.4f from the "
        "last",
        s.variances->mean, middle.mean, s.variances[PARTS - 1].mean);
    lw_lab_claim(
        lab, s.flips->mean > 2 * s.flips[PARTS - 1].mean, "The weights' signs freeze early",
        "%.1f%% change in the first tenth and %.1f%% in the last; %.0f%% end as they began",
        s.flips->mean, s.flips[PARTS - 1].mean, 100 - s.late->mean);
    return LW_OK;
}

const lw_experiment lw_experiment_early_examples = {
    "early-examples", "The influence of early examples, and when the weights' signs freeze",
    "mnist", run};
