/* Whether there is a critical period (Erhan et al. 2010). A network sees each digit once, at a
 * constant rate. One tenth of the stream is replaced by other digits, and the outputs are compared.
 */
#include "experiments/tutorial.h"

enum { PARTS = 10, LAYERS = 3 };

enum { INFLUENCE, SIGNS };

static const lw_claim claims[] = {
    [INFLUENCE] = {"The first examples matter more than later ones",
                   "fall in the outputs' variance from replacing the first tenth to the mean of "
                   "the other nine",
                   LW_CLEAR_CHANGE,
                   .cause = "At a constant rate the last examples leave the largest mark."},
    [SIGNS] = {"As the weights grow, their signs stop changing",
               "fall in the share that change, from the first tenth to the last", 0.5, INFINITY},
    {0},
};

typedef struct {
    lw_split stream; /* its last part is spare */
    lw_split test;
    int64_t part_rows;
    double variances[PARTS], flips[PARTS], late[PARTS];
    lw_matrix weights[PARTS + 1][LAYERS]; /* of one run: at the start, and after each part */
} measurements;

static lw_status snapshot(lw_replicate *rep, const lw_model *model, lw_matrix *weights,
                          lw_error *err) {
    for (int l = 0; l < LAYERS; l++) {
        lw_matrix now = lw_model_find(model, "hidden%d.weights", l + 1);
        if (!weights[l].data)
            weights[l] = lw_matrix_new(&rep->pool, now.type, now.rows, now.columns);
        if (!weights[l].data) return lw_fail_memory(err);
        lw_matrix_copy(weights[l], now);
    }
    return LW_OK;
}

typedef struct {
    lw_replicate *rep;
    measurements *s;
} monitor_state;

static lw_status monitor(void *user, const lw_model *model, lw_history *history, lw_error *err) {
    monitor_state *w = user;
    return snapshot(w->rep, model, w->s->weights[history->count], err);
}

/* `replaced` is a part, or -1 for none; that run's weights are recorded. */
static lw_status train(lw_replicate *rep, measurements *s, int replaced, bool learns,
                       lw_model **model, lw_error *err) {
    int64_t count = PARTS * s->part_rows, *rows = LW_NEW(&rep->pool, int64_t, count);
    if (!rows) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++)
        rows[i] = i / s->part_rows == replaced ? count + i % s->part_rows : i;
    lw_array *inputs, *labels;
    LW_TRY(lw_rep_rows(rep, s->stream.inputs, rows, count, &inputs, err));
    LW_TRY(lw_rep_rows(rep, s->stream.labels, rows, count, &labels, err));
    monitor_state w = {rep, s};
    lw_train_config config = {inputs, labels, .user = &w, .monitor = replaced < 0 ? monitor : NULL};
    long long steps = s->part_rows / 25;
    return lw_rep_train(rep, "mlp", &config, model, NULL, err,
                        "hidden=100,100,100 activation=tanh optimizer=sgd rate=%g scale=unit "
                        "schedule=constant no-shuffle batch=25 steps=%lld log-every=%lld",
                        rep->control ? 1e-12 : 0.1, learns ? PARTS * steps : 0, steps);
}

static lw_status outputs_of(lw_replicate *rep, const measurements *s, const lw_model *model,
                            const lw_array **probabilities, lw_error *err) {
    lw_result *result;
    LW_TRY(lw_model_predict(model, s->test.inputs, NULL, &result, err));
    LW_TRY(lw_rep_own_result(rep, result, err));
    *probabilities =
        lw_layers_array(result->arrays, lw_layers_find(result->arrays, "probabilities"));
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

static lw_status measure(lw_replicate *rep, measurements *s, lw_error *err) {
    const lw_array *usual, *changed;
    lw_model *model;
    LW_TRY(train(rep, s, -1, false, &model, err));
    LW_TRY(snapshot(rep, model, s->weights[0], err));
    LW_TRY(train(rep, s, -1, true, &model, err));
    LW_TRY(outputs_of(rep, s, model, &usual, err));
    for (int part = 0; part < PARTS; part++) {
        s->flips[part] = percent_of_other_sign(s->weights[part], s->weights[part + 1]);
        s->late[part] = percent_of_other_sign(s->weights[part], s->weights[PARTS]);
        LW_TRY(train(rep, s, part, true, &model, err));
        LW_TRY(outputs_of(rep, s, model, &changed, err));
        s->variances[part] = variance_between(usual, changed);
    }
    return LW_OK;
}

static void plot(lw_replicate *rep, const double *values, const char *key, lw_figure figure) {
    double parts[PARTS];
    for (int part = 0; part < PARTS; part++) parts[part] = part + 1;
    figure.x.label = "tenth of the stream";
    lw_figure_add(&figure, (lw_series){NULL, LW_PATH, PARTS, parts, values});
    lw_rep_figure(rep, &figure);
    lw_rep_numbers(rep, values, PARTS, "%s", key);
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_digits digits;
    LW_TRY(lw_rep_digits(rep, 55000, &digits, err));
    measurements s = {digits.train, digits.test, digits.train.inputs->rows / (PARTS + 1) / 25 * 25};
    LW_TRY(measure(rep, &s, err));
    plot(rep, s.variances, "output_variance",
         (lw_figure){"What replacing a tenth does to the outputs", .y = {"variance", .log = true}});
    plot(rep, s.flips, "percent_flipped",
         (lw_figure){"Weights that change sign in each tenth", .y = {"% of the weights"}});
    plot(rep, s.late, "percent_unsettled",
         (lw_figure){"Weights without their final sign as a tenth begins",
                     .y = {"% of the weights"}});

    double later = 0;
    for (int part = 1; part < PARTS; part++) later += s.variances[part] / (PARTS - 1);
    lw_rep_claim(rep, INFLUENCE, lw_fall(s.variances[0], later));
    lw_rep_claim(rep, SIGNS, lw_fall(s.flips[0], s.flips[PARTS - 1]));
    return LW_OK;
}

const lw_experiment lw_experiment_early_examples = {
    "early-examples",
    "The influence of early examples, and when the weights' signs freeze",
    "mnist",
    run,
    claims,
    LW_SWITCHED_OFF,
    "The rate is too small to learn anything.",
    .size = "One pass over 50000 digits; three layers of 100 units, at a constant rate."};
