/* Easy examples first, against a random order (Bengio et al. 2009). As there, the easy ones vary
 * less: each digit is moved by up to four pixels each way, and the distance is its difficulty. */
#include "experiments/tutorial.h"

enum { FARTHEST = 4, SHUFFLED = 0, EASY_FIRST, ORDERS, MOST_ENTRIES = 10 };

static const char *const names[ORDERS] = {"random order", "curriculum"};

static void move(const float *from, int64_t down, int64_t right, float *to) {
    for (int64_t y = LW_MAX(0, down); y < LW_DIGIT_SIDE + LW_MIN(0, down); y++)
        for (int64_t x = LW_MAX(0, right); x < LW_DIGIT_SIDE + LW_MIN(0, right); x++)
            to[y * LW_DIGIT_SIDE + x] = from[(y - down) * LW_DIGIT_SIDE + x - right];
}

static lw_status scatter(lw_lab *lab, const char *purpose, lw_split *split, lw_array **difficulty,
                         lw_error *err) {
    lw_matrix still;
    LW_TRY(lw_array_to_matrix(split->inputs, LW_FLOAT32, &lab->pool, &still, err));
    lw_matrix moved = lw_matrix_new(&lab->pool, LW_FLOAT32, still.rows, still.columns);
    lw_matrix distances = lw_matrix_new(&lab->pool, LW_FLOAT32, still.rows, 1);
    if (lab->pool.failed) return lw_fail_memory(err);
    lw_random random = lw_random_stream(lab->seed, purpose, 0);
    for (int64_t i = 0; i < still.rows; i++) {
        int64_t down = lw_random_below(&random, 2 * FARTHEST + 1) - FARTHEST;
        int64_t right = lw_random_below(&random, 2 * FARTHEST + 1) - FARTHEST;
        move(lw_matrix_row(still, i), down, right, lw_matrix_row(moved, i));
        lw_matrix_set(distances, i, 0, hypot((double)down, (double)right));
    }
    LW_TRY(lw_lab_wrap(lab, moved, &split->inputs, err));
    return lw_lab_wrap(lab, distances, difficulty, err);
}

typedef struct {
    lw_lab *lab;
    lw_split test;
    lw_moments errors[MOST_ENTRIES];
    double steps[MOST_ENTRIES];
} curve;

static lw_status monitor(void *user, const lw_model *model, lw_history *history, lw_error *err) {
    curve *c = user;
    size_t entry = history->count - 1;
    double error;
    LW_TRY(lw_lab_percent_wrong(c->lab, model, c->test, &error, err));
    lw_moments_add(&c->errors[entry], error);
    c->steps[entry] = (double)history->step;
    return LW_OK;
}

static lw_status train(lw_lab *lab, lw_split data, const lw_array *difficulty, int64_t seed,
                       curve *c, lw_error *err) {
    int steps = lab->quick ? MOST_ENTRIES : 3000;
    lw_train_config config = {data.inputs, data.labels, .user = c, .monitor = monitor};
    lw_options *options;
    lw_model *model;
    LW_TRY(lw_lab_options(lab, &options, err,
                          "hidden=100,100,100 activation=tanh optimizer=sgd rate=0.1 batch=50 "
                          "steps=%d log-every=%d seed=%lld",
                          steps, steps / MOST_ENTRIES, (long long)seed));
    if (difficulty) LW_TRY(lw_options_set_array(options, "curriculum", difficulty, err));
    LW_TRY(lw_train(lw_kind_named("mlp"), &config, options, &model, NULL, err));
    lw_model_free(model);
    return LW_OK;
}

static void show(lw_lab *lab, const curve *curves) {
    lw_figure figure = {.title = "Test error during training",
                        .caption = "The curriculum has let all digits in by half of the steps.",
                        .x = {"step"},
                        .y = {"test error, %", .log = true}};
    for (int order = 0; order < ORDERS; order++) {
        double means[MOST_ENTRIES], spreads[MOST_ENTRIES];
        for (int entry = 0; entry < MOST_ENTRIES; entry++) {
            means[entry] = curves[order].errors[entry].mean;
            spreads[entry] = lw_moments_deviation(&curves[order].errors[entry]);
        }
        lw_figure_add(&figure, (lw_series){names[order], LW_LINE, MOST_ENTRIES, curves[order].steps,
                                           means, spreads});
        lw_lab_json(lab, lw_json_reals(means, MOST_ENTRIES), "%s_percent_wrong",
                    order == SHUFFLED ? "random" : "curriculum");
    }
    lw_lab_figure(lab, &figure);
}

static void compare(lw_lab *lab, const curve *curves, int entry, const char *claim) {
    const lw_moments *easy = &curves[EASY_FIRST].errors[entry], *plain = &curves->errors[entry];
    lw_lab_claim(lab, lw_clearly_below(easy, plain), claim,
                 "%.2f%% ± %.2f against %.2f%% ± %.2f in random order, after %.0f steps",
                 easy->mean, lw_standard_error(easy), plain->mean, lw_standard_error(plain),
                 curves->steps[entry]);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_digits digits;
    lw_array *difficulty, *unused;
    LW_TRY(lw_lab_digits(lab, 20000, &digits, err));
    LW_TRY(scatter(lab, "moved train", &digits.train, &difficulty, err));
    LW_TRY(scatter(lab, "moved test", &digits.test, &unused, err));
    curve curves[ORDERS] = {{lab, digits.test}, {lab, digits.test}};
    for (int i = 0; i < (lab->quick ? 2 : 3); i++)
        for (int order = 0; order < ORDERS; order++)
            LW_TRY(train(lab, digits.train, order == EASY_FIRST ? difficulty : NULL, lab->seed + i,
                         &curves[order], err));
    show(lab, curves);
    compare(lab, curves, MOST_ENTRIES / 2 - 1, "Easy examples first make learning faster");
    compare(lab, curves, MOST_ENTRIES - 1, "Easy examples first lead to a better network");
    return LW_OK;
}

const lw_experiment lw_experiment_curriculum = {"curriculum", "A curriculum against a random order",
                                                "mnist", run};
