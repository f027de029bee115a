/* The exact likelihood of an RBM that grows unit by unit (Le Roux and Bengio 2008). */
#include "experiments/tutorial.h"

enum { MOST_UNITS = 16, SIDE = 3, PATTERNS = 2 * (1 << SIDE) - 2 };

/* Each machine starts from the one before, with a new unit of small weights. */
static lw_status grow(lw_lab *lab, const lw_array *inputs, int count, const char *recipe,
                      double *likelihoods, lw_error *err) {
    lw_train_config config = {inputs};
    for (int units = 1; units <= count; units++) {
        lw_model *model;
        lw_result *score;
        LW_TRY(lw_lab_train(lab, "rbm", &config, &model, NULL, err, "hidden=%d seed=%lld %s %s",
                            units, (long long)lab->seed + units, recipe,
                            lab->quick ? "steps=50" : ""));
        LW_TRY(lw_lab_score(lab, model, inputs, NULL, &score, err, "estimator=exact"));
        likelihoods[units - 1] = lw_result_number(score, "log_likelihood");
        config.init = model;
    }
    return LW_OK;
}

/* Every picture whose lines are all alike, or whose columns are. */
static lw_status bars_and_stripes(lw_lab *lab, lw_array **array, lw_error *err) {
    lw_matrix m = lw_matrix_new(&lab->pool, LW_FLOAT32, PATTERNS, SIDE * SIDE);
    if (!m.data) return lw_fail_memory(err);
    for (int i = 0; i < PATTERNS; i++) {
        bool bars = i < 1 << SIDE;
        int bits = bars ? i : i - (1 << SIDE) + 1;
        for (int j = 0; j < SIDE * SIDE; j++)
            lw_matrix_set(m, i, j, bits >> (bars ? j % SIDE : j / SIDE) & 1);
    }
    return lw_lab_wrap(lab, m, array, err);
}

static void plot(lw_lab *lab, const char *title, const double *likelihoods, int count,
                 double best) {
    double units[MOST_UNITS], limit[] = {best, best}, ends[] = {1, count};
    for (int i = 0; i < count; i++) units[i] = i + 1;
    lw_figure figure = {.title = title, .x = {"hidden units"}, .y = {"training log-likelihood"}};
    lw_figure_add(&figure, (lw_series){NULL, LW_PATH, count, units, likelihoods});
    if (!isnan(best))
        lw_figure_add(&figure,
                      (lw_series){"a perfect model", LW_LINE, 2, ends, limit, .guide = true});
    lw_lab_figure(lab, &figure);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    int count = lab->quick ? 3 : MOST_UNITS, rises = 0;
    double on_digits[MOST_UNITS], on_bars[MOST_UNITS], perfect = -log(PATTERNS);
    lw_digits digits;
    lw_array *bars;
    LW_TRY(lw_lab_digits(lab, 10000, &digits, err));
    LW_TRY(bars_and_stripes(lab, &bars, err));
    LW_TRY(grow(lab, digits.train.inputs, count,
                "binarize=threshold batch=50 rate=0.02 steps=2500 weight-scale=0.05", on_digits,
                err));
    LW_TRY(grow(lab, bars, count, "method=cd gibbs-steps=5 rate=0.2 steps=8000 weight-scale=0.3",
                on_bars, err));
    plot(lab, "Digits", on_digits, count, NAN);
    plot(lab, "Bars and stripes", on_bars, count, perfect);
    lw_lab_json(lab, lw_json_reals(on_digits, count), "digits_log_likelihood");
    lw_lab_json(lab, lw_json_reals(on_bars, count), "bars_log_likelihood");

    for (int i = 1; i < count; i++) rises += on_digits[i] > on_digits[i - 1];
    lw_lab_claim(lab, rises == count - 1, "Each further unit raises the likelihood",
                 "%d of %d did on digits, from %.1f to %.1f", rises, count - 1, on_digits[0],
                 on_digits[count - 1]);
    lw_lab_claim(lab, on_bars[count - 1] > perfect - 0.1,
                 "With enough units an RBM models a distribution almost perfectly",
                 "%.3f on bars and stripes with %d units, where %.3f is perfect",
                 on_bars[count - 1], count, perfect);
    return LW_OK;
}

const lw_experiment lw_experiment_growth = {"growth", "The likelihood as an RBM grows unit by unit",
                                            "mnist", run};
