/* Figure C.1: the three kinds of error bars on two problems in one dimension. */
#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "experiments/reliability.h"

enum { ROWS = 500, GRID = 161 };

/* The test points span the data; the cliff's width is shared by all methods. */
static const double REACH = 0.8, CLIFF_WIDTH = 0.05;

typedef struct {
    const char *name, *title;
    double x[ROWS], y[ROWS], grid[GRID];
    double spreads[LW_METHODS][GRID];
    lw_holdout split;
} toy;

static double noise_at(double x) {
    return 0.05 + 0.5 * exp(-x * x / 0.18);
}

static lw_status wrap(lw_lab *lab, toy *problem, lw_error *err) {
    for (int i = 0; i < GRID; i++) problem->grid[i] = REACH * (2.0 * i / (GRID - 1) - 1);
    lw_holdout *split = &problem->split;
    LW_TRY(lw_lab_wrap(lab, lw_matrix_over(problem->x, LW_FLOAT64, ROWS, 1), &split->train, err));
    LW_TRY(lw_lab_wrap(lab, lw_matrix_over(problem->y, LW_FLOAT64, ROWS, 1), &split->labels, err));
    return lw_lab_wrap(lab, lw_matrix_over(problem->grid, LW_FLOAT64, GRID, 1), &split->test, err);
}

static lw_status estimate(lw_lab *lab, const toy *problem, int method, double width, double *means,
                          double *spreads, lw_error *err) {
    lw_result *result;
    const char *words = isnan(width) ? "" : lw_pool_format(&lab->pool, "sigma=%g", width);
    if (!words) return lw_fail_memory(err);
    LW_TRY(lw_lab_reliability(lab, &problem->split, method, words, &result, err));
    for (int i = 0; i < GRID; i++) {
        means[i] = lw_result_number(result, "mean/%d", i);
        spreads[i] = sqrt(lw_result_number(result, "variance/%d", i));
    }
    return LW_OK;
}

static lw_status draw(lw_lab *lab, toy *problem, double width, lw_error *err) {
    LW_TRY(wrap(lab, problem, err));
    for (int method = 0; method < LW_METHODS; method++) {
        double means[GRID], *spreads = problem->spreads[method];
        LW_TRY(estimate(lab, problem, method, width, means, spreads, err));
        lw_figure figure = {.x = {"x", .low = -1, .high = 1},
                            .y = {"y", .low = -2, .high = 2},
                            .width = 320,
                            .height = 260};
        figure.title =
            lw_pool_format(&figure.pool, "%s: %s", problem->title, lw_method_titles[method]);
        lw_figure_add(&figure,
                      (lw_series){NULL, LW_POINTS, ROWS, problem->x, problem->y, .guide = true});
        lw_figure_add(&figure,
                      (lw_series){"mean ± standard deviation", LW_LINE, GRID, problem->grid, means,
                                  spreads, .colour = method + 1, .strong = true});
        lw_lab_figure(lab, &figure);
        lw_lab_json(lab, lw_json_reals(spreads, GRID), "%s_%s_sd", problem->name,
                    lw_method_words[method]);
    }
    return LW_OK;
}

static lw_status uneven_noise(lw_lab *lab, lw_error *err) {
    toy problem = {"noise", "Uneven noise"};
    lw_random random = lw_random_stream(lab->seed, "uneven noise", 0);
    for (int i = 0; i < ROWS; i++) {
        do problem.x[i] = 0.4 * lw_random_normal(&random);
        while (fabs(problem.x[i]) > 1);
        problem.y[i] = sin(2 * problem.x[i]) + noise_at(problem.x[i]) * lw_random_normal(&random);
    }
    LW_TRY(draw(lab, &problem, NAN, err));
    double noise[GRID], follows[LW_METHODS];
    for (int i = 0; i < GRID; i++) noise[i] = noise_at(problem.grid[i]);
    for (int method = 0; method < LW_METHODS; method++) {
        follows[method] = lw_correlation(noise, problem.spreads[method], GRID);
        lw_lab_number(lab, follows[method], "noise_correlation_%s", lw_method_words[method]);
    }
    lw_lab_claim(lab, follows[LW_LRDE] > 0.8 && follows[LW_PA] > 0.8,
                 "The bars of local RDE and of the Parzen window follow the noise",
                 "their correlations with it are %.2f and %.2f", follows[LW_LRDE], follows[LW_PA]);
    lw_lab_claim(
        lab, follows[LW_GP] < 0,
        "Where dense regions are the noisy ones, the Gaussian process's bars do the opposite",
        "their correlation with the noise is %.2f", follows[LW_GP]);
    return LW_OK;
}

static double mean_on_cliff(const toy *problem, const double *spreads) {
    double sum = 0, count = 0;
    for (int i = 0; i < GRID; i++) {
        if (fabs(problem->grid[i]) > 2.01 * CLIFF_WIDTH) continue;
        sum += spreads[i];
        count++;
    }
    return sum / count;
}

static lw_status cliff(lw_lab *lab, lw_error *err) {
    toy problem = {"cliff", "Cliff"};
    lw_random random = lw_random_stream(lab->seed, "cliff", 0);
    for (int i = 0; i < ROWS; i++) {
        problem.x[i] = 2 * lw_random_uniform(&random) - 1;
        problem.y[i] = copysign(1, problem.x[i]) + 0.1 * lw_random_normal(&random);
    }
    LW_TRY(draw(lab, &problem, CLIFF_WIDTH, err));
    double bars[LW_METHODS], means[GRID], spreads[GRID], elsewhere = 0;
    for (int method = 0; method < LW_METHODS; method++) {
        bars[method] = mean_on_cliff(&problem, problem.spreads[method]);
        lw_lab_number(lab, bars[method], "cliff_bar_%s", lw_method_words[method]);
    }
    /* Local RDE squares its weights, which alone would narrow the window by the root of 2. */
    LW_TRY(estimate(lab, &problem, LW_PA, CLIFF_WIDTH * M_SQRT1_2, means, spreads, err));
    double narrower = mean_on_cliff(&problem, spreads);
    lw_lab_number(lab, narrower, "cliff_bar_narrower_parzen");
    lw_lab_claim(lab, bars[LW_LRDE] < bars[LW_PA],
                 "On the cliff, local RDE's bars are tighter than the Parzen window's",
                 "within two widths of it they average %.2f against %.2f at the same width, and "
                 "%.2f for a window with the same squared weights",
                 bars[LW_LRDE], bars[LW_PA], narrower);
    for (int i = 0; i < GRID; i++) elsewhere += problem.spreads[LW_GP][i] / GRID;
    lw_lab_claim(lab, bars[LW_GP] < 1.5 * elsewhere,
                 "The Gaussian process does not notice the cliff",
                 "its bars average %.3f there, and %.3f over all points", bars[LW_GP], elsewhere);
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    LW_TRY(uneven_noise(lab, err));
    return cliff(lab, err);
}

const lw_experiment lw_experiment_error_bars = {
    "C.1", "Error bars of a Gaussian process, a Parzen window and local RDE", NULL, run};
