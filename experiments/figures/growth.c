/* The exact likelihood of an RBM that grows unit by unit (Le Roux and Bengio 2008). */
#include "experiments/tutorial.h"

enum { MOST_UNITS = 16, SIDE = 3, PATTERNS = 2 * (1 << SIDE) - 2 };

enum { RISES, UNIVERSAL };

static const lw_claim claims[] = {
    [RISES] = {"Each further hidden unit raises the likelihood",
               "least gain in the exact training log-likelihood of digits, in nats", 0.01,
               INFINITY},
    [UNIVERSAL] = {"With enough units an RBM models any distribution",
                   "nats by which 16 units miss 3 × 3 bars and stripes", -INFINITY, 0.1, "0"},
    {0},
};

/* Each machine starts from the one before, with a new unit of small weights. */
static lw_status grow(lw_replicate *rep, const lw_array *inputs, int count, const char *recipe,
                      double *likelihoods, lw_error *err) {
    lw_train_config config = {inputs};
    for (int units = 1; units <= count; units++) {
        lw_model *model;
        lw_model_scores scores;
        LW_TRY(
            lw_rep_train(rep, "rbm", &config, &model, NULL, err,
                         "hidden=%d seed=%lld method=tempered particles=10 schedule=linear %s %s",
                         units, (long long)lw_rep_draw(rep, "growth", 0, 1e12) + units, recipe,
                         rep->quick ? "steps=50" : ""));
        LW_TRY(lw_rep_score(rep, model, inputs, NULL, &scores, err, "estimator=exact"));
        likelihoods[units - 1] = scores.log_likelihood;
        config.init = model;
    }
    return LW_OK;
}

/* Every picture whose lines are all alike, or whose columns are. */
static lw_status bars_and_stripes(lw_replicate *rep, lw_array **array, lw_error *err) {
    lw_matrix m = lw_matrix_new(&rep->pool, LW_FLOAT32, PATTERNS, SIDE * SIDE);
    if (!m.data) return lw_fail_memory(err);
    for (int i = 0; i < PATTERNS; i++) {
        bool bars = i < 1 << SIDE;
        int bits = bars ? i : i - (1 << SIDE) + 1;
        for (int j = 0; j < SIDE * SIDE; j++)
            lw_matrix_set(m, i, j, bits >> (bars ? j % SIDE : j / SIDE) & 1);
    }
    return lw_rep_wrap(rep, m, array, err);
}

static void plot(lw_replicate *rep, const char *title, const double *likelihoods, int count,
                 double best) {
    double units[MOST_UNITS], limit[] = {best, best}, ends[] = {1, count};
    for (int i = 0; i < count; i++) units[i] = i + 1;
    lw_figure figure = {.title = title, .x = {"hidden units"}, .y = {"training log-likelihood"}};
    lw_figure_add(&figure, (lw_series){NULL, LW_PATH, count, units, likelihoods});
    if (!isnan(best))
        lw_figure_add(&figure,
                      (lw_series){"a perfect model", LW_LINE, 2, ends, limit, .guide = true});
    lw_rep_figure(rep, &figure);
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    int count = rep->quick ? 3 : MOST_UNITS;
    double on_digits[MOST_UNITS], on_bars[MOST_UNITS], perfect = -log(PATTERNS);
    lw_digits digits;
    lw_array *bars;
    LW_TRY(lw_rep_digits(rep, 10000, &digits, err));
    LW_TRY(bars_and_stripes(rep, &bars, err));
    LW_TRY(grow(rep, digits.train.inputs, count,
                "binarize=threshold batch=50 rate=0.02 steps=2500 weight-scale=0.05", on_digits,
                err));
    LW_TRY(grow(rep, bars, count, "rate=0.2 steps=8000 weight-scale=0.3", on_bars, err));
    plot(rep, "Digits", on_digits, count, NAN);
    plot(rep, "Bars and stripes", on_bars, count, perfect);
    lw_rep_numbers(rep, on_digits, count, "digits_log_likelihood");
    lw_rep_numbers(rep, on_bars, count, "bars_log_likelihood");

    double least = INFINITY;
    for (int i = 1; i < count; i++) least = fmin(least, on_digits[i] - on_digits[i - 1]);
    lw_rep_claim(rep, RISES, least);
    lw_rep_claim(rep, UNIVERSAL, perfect - on_bars[count - 1]);
    return LW_OK;
}

const lw_experiment lw_experiment_growth = {
    "growth",
    "The likelihood as an RBM grows unit by unit",
    "mnist",
    run,
    claims,
    LW_UNTRAINED,
    .size = "1 to 16 units; 2500 updates on 10000 digits for each, and 8000 on bars and stripes.",
    .settings = "The theorem promises that better parameters exist. They are sought by tempered "
                "sampling, at a rate that falls linearly."};
