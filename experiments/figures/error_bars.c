/* Figure C.1: the three kinds of error bars on two problems in one dimension. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/random.h"
#include "experiments/reliability.h"

enum { ROWS = 500, GRID = 161 };

/* The test points span the data; the cliff's width is shared by all methods. */
static const double REACH = 0.8, CLIFF_WIDTH = 0.05, CLIFF_NOISE = 0.1;

enum { OPPOSITE = LW_GP, PARZEN_FOLLOWS = LW_PA, LOCAL_FOLLOWS = LW_LRDE, TIGHTER, BLIND };

static const lw_claim claims[] = {
    [OPPOSITE] =
        {"Where dense regions are the noisy ones, the Gaussian process's bars do the opposite",
         "their correlation with the noise, Gaussian process", -INFINITY, -0.5},
    [PARZEN_FOLLOWS] = {"The Parzen window's bars follow the noise",
                        "their correlation with the noise, Parzen window", 0.5, INFINITY},
    [LOCAL_FOLLOWS] = {"So do those of local RDE", "their correlation with the noise, local RDE",
                       0.5, INFINITY},
    [TIGHTER] = {"On the cliff, local RDE's bars are tighter than the Parzen window's",
                 "their difference within two widths of it, where the labels are ±1",
                 LW_CLEAR_CHANGE},
    [BLIND] = {"The Gaussian process does not notice the cliff",
               "fall in how much the bars rise there, from the Parzen window to it", 0.9, INFINITY},
    {0},
};

typedef struct {
    const char *name, *title;
    double x[ROWS], y[ROWS], grid[GRID];
    double spreads[LW_METHODS][GRID];
    lw_holdout split;
} toy;

static double noise_at(double x) {
    return 0.05 + 0.5 * exp(-x * x / 0.18);
}

static lw_status wrap(lw_replicate *rep, toy *problem, lw_error *err) {
    for (int i = 0; i < GRID; i++) problem->grid[i] = REACH * (2.0 * i / (GRID - 1) - 1);
    lw_holdout *split = &problem->split;
    LW_TRY(lw_rep_wrap(rep, lw_matrix_over(problem->x, LW_FLOAT64, ROWS, 1), &split->train, err));
    LW_TRY(lw_rep_wrap(rep, lw_matrix_over(problem->y, LW_FLOAT64, ROWS, 1), &split->labels, err));
    return lw_rep_wrap(rep, lw_matrix_over(problem->grid, LW_FLOAT64, GRID, 1), &split->test, err);
}

static lw_status estimate(lw_replicate *rep, const toy *problem, int method, double width,
                          double *means, double *spreads, lw_error *err) {
    lw_predicted_errors found;
    LW_TRY(lw_rep_reliability(rep, &problem->split, method,
                              isnan(width) ? "" : lw_rep_text(rep, "sigma=%g", width), &found,
                              err));
    memcpy(means, found.means, GRID * sizeof *means);
    memcpy(spreads, found.deviations, GRID * sizeof *spreads);
    return LW_OK;
}

static lw_status draw(lw_replicate *rep, toy *problem, double width, lw_error *err) {
    LW_TRY(wrap(rep, problem, err));
    for (int method = 0; method < LW_METHODS; method++) {
        double means[GRID], *spreads = problem->spreads[method];
        LW_TRY(estimate(rep, problem, method, width, means, spreads, err));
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
        lw_rep_figure(rep, &figure);
        lw_rep_numbers(rep, spreads, GRID, "%s_%s_sd", problem->name, lw_method_words[method]);
    }
    return LW_OK;
}

static lw_status uneven_noise(lw_replicate *rep, lw_error *err) {
    toy problem = {"noise", "Uneven noise"};
    lw_random random = lw_random_stream(rep->seed, "uneven noise", 0);
    for (int i = 0; i < ROWS; i++) {
        do problem.x[i] = 0.4 * lw_random_normal(&random);
        while (fabs(problem.x[i]) > 1);
        problem.y[i] = sin(2 * problem.x[i]) + noise_at(problem.x[i]) * lw_random_normal(&random);
    }
    LW_TRY(draw(rep, &problem, NAN, err));
    double noise[GRID], follows[LW_METHODS];
    for (int i = 0; i < GRID; i++) noise[i] = noise_at(problem.grid[i]);
    if (rep->control) lw_rep_shuffle_values(rep, noise, GRID);
    for (int method = 0; method < LW_METHODS; method++) {
        follows[method] = lw_correlation(noise, problem.spreads[method], GRID);
        lw_rep_number(rep, follows[method], "noise_correlation_%s", lw_method_words[method]);
        lw_rep_claim(rep, method, follows[method]);
    }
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

static lw_status cliff(lw_replicate *rep, lw_error *err) {
    toy problem = {"cliff", "Cliff"};
    lw_random random = lw_random_stream(rep->seed, "cliff", 0);
    for (int i = 0; i < ROWS; i++) {
        problem.x[i] = 2 * lw_random_uniform(&random) - 1;
        problem.y[i] = (rep->control ? 0 : copysign(1, problem.x[i])) +
                       CLIFF_NOISE * lw_random_normal(&random);
    }
    LW_TRY(draw(rep, &problem, CLIFF_WIDTH, err));
    double bars[LW_METHODS], means[GRID], spreads[GRID], rises[LW_METHODS];
    for (int method = 0; method < LW_METHODS; method++) {
        bars[method] = mean_on_cliff(&problem, problem.spreads[method]);
        rises[method] = bars[method];
        for (int i = 0; i < GRID; i++) rises[method] -= problem.spreads[method][i] / GRID;
        lw_rep_number(rep, bars[method], "cliff_bar_%s", lw_method_words[method]);
    }
    /* Local RDE squares its weights, which alone would narrow the window by the root of 2. */
    LW_TRY(estimate(rep, &problem, LW_PA, CLIFF_WIDTH * M_SQRT1_2, means, spreads, err));
    double narrower = mean_on_cliff(&problem, spreads);
    lw_rep_number(rep, narrower, "cliff_bar_narrower_parzen");
    lw_rep_claim(rep, TIGHTER, bars[LW_PA] - bars[LW_LRDE]);
    lw_rep_claim(rep, BLIND, lw_fall_on_scale(rises[LW_PA], rises[LW_GP], CLIFF_NOISE));
    return LW_OK;
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    LW_TRY(uneven_noise(rep, err));
    return cliff(rep, err);
}

const lw_experiment lw_experiment_error_bars = {
    "C.1",
    "Error bars of a Gaussian process, a Parzen window and local RDE",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "The noise levels are shuffled among the test points, and there is no cliff.",
    5,
    "500 rows in each problem.",
    .settings = "The problems follow the thesis's description. On the cliff all methods have the "
                "width 0.05; part of local RDE's lead there comes from squaring its weights."};
