/* Figure 3.4: the error of y = v tanh(w x) at its optimum, and where the unit saturates. */
#include <math.h>

#include "experiments/toys.h"

enum { POINTS = 80 };

static const double SOLUTIONS[2][2] = {{1, 1}, {2.7, 0.97}}, NUDGE = 0.2;
static const char *const names[] = {"w = 1, v = 1", "w = 2.7, v = 0.97"};

static double error_at(double w, double v) {
    double gradient[2];
    return lw_saturating_error(w, v, 0, gradient);
}

static void draw_mappings(lw_replicate *rep) {
    lw_figure figure = {"Two solutions", .x = {"x"}, .y = {"y"}};
    double x[POINTS], y[POINTS];
    for (int k = 0; k < 2; k++) {
        for (int i = 0; i < POINTS; i++)
            y[i] = SOLUTIONS[k][1] * tanh(SOLUTIONS[k][0] * (x[i] = 3.2 * i / (POINTS - 1)));
        lw_figure_add(&figure, (lw_series){names[k], LW_LINE, POINTS, x, y});
    }
    for (int i = 0; i < LW_SATURATING_POINTS; i++) y[i] = tanh(x[i] = lw_saturating_x(i));
    lw_figure_add(&figure, (lw_series){"data", LW_POINTS, LW_SATURATING_POINTS, x, y});
    lw_rep_figure(rep, &figure);
}

/* The error is a parabola in v, so each contour has two branches in closed form. */
static void draw_contours(lw_replicate *rep) {
    lw_figure figure = {"Contours of the error", .x = {"w"}, .y = {"v", .low = 0.85, .high = 1.25},
                        .ordered = true};
    for (int level = 0; level < 5; level++) {
        double height = 5e-5 * pow(3, level), w[POINTS], v[2][POINTS];
        for (int i = 0; i < POINTS; i++) {
            w[i] = 0.5 + 2.5 * i / (POINTS - 1);
            double c = error_at(w[i], 0), a = (error_at(w[i], 1) + error_at(w[i], -1)) / 2 - c;
            double b = error_at(w[i], 1) - a - c, root = sqrt(b * b - 4 * a * (c - height));
            v[0][i] = (-b - root) / (2 * a);
            v[1][i] = (-b + root) / (2 * a);
        }
        const char *name = lw_pool_format(&figure.pool, "%.2g", height);
        for (int side = 0; side < 2; side++)
            lw_figure_add(&figure, (lw_series){side ? NULL : name, LW_LINE, POINTS, w, v[side],
                                               .colour = level + 1});
    }
    lw_rep_figure(rep, &figure);
}

static const lw_claim claims[] = {
    {"At the saturated solution the error no longer varies with w",
     "fall from the optimum to there in what lowering w by 0.2 does to the error", 0.9, 1},
    {0},
};

static lw_status run(lw_replicate *rep, __attribute__((unused)) lw_error *err) {
    double rises[2];
    for (int k = 0; k < 2; k++) {
        double w = SOLUTIONS[rep->control ? 0 : k][0], v = SOLUTIONS[k][1];
        rises[k] = fabs(error_at(w - NUDGE, v) - error_at(w, v));
        lw_rep_number(rep, error_at(w, v), "error at %s", names[k]);
    }
    draw_mappings(rep);
    draw_contours(rep);
    lw_rep_claim(rep, 0, lw_fall(rises[0], rises[1]));
    return LW_OK;
}

const lw_experiment lw_experiment_saturating_sigmoid = {
    "3.4",
    "The saturating sigmoid problem",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "The second solution keeps w = 1.",
    .size = LW_EXACT_SIZE,
    .settings = "The data are 16 points from 1.5 to 3, whose targets span the thesis's 0.9 to 1."};
