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

static void draw_mappings(lw_lab *lab) {
    lw_figure figure = {"Two solutions", .x = {"x"}, .y = {"y"}};
    double x[POINTS], y[POINTS];
    for (int k = 0; k < 2; k++) {
        for (int i = 0; i < POINTS; i++)
            y[i] = SOLUTIONS[k][1] * tanh(SOLUTIONS[k][0] * (x[i] = 3.2 * i / (POINTS - 1)));
        lw_figure_add(&figure, (lw_series){names[k], LW_LINE, POINTS, x, y});
    }
    for (int i = 0; i < LW_SATURATING_POINTS; i++) y[i] = tanh(x[i] = lw_saturating_x(i));
    lw_figure_add(&figure, (lw_series){"data", LW_POINTS, LW_SATURATING_POINTS, x, y});
    lw_lab_figure(lab, &figure);
}

/* The error is a parabola in v, so each contour has two branches in closed form. */
static void draw_contours(lw_lab *lab) {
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
    lw_lab_figure(lab, &figure);
}

static lw_status run(lw_lab *lab, __attribute__((unused)) lw_error *err) {
    double errors[2], rises[2];
    for (int k = 0; k < 2; k++) {
        errors[k] = error_at(SOLUTIONS[k][0], SOLUTIONS[k][1]);
        rises[k] = fabs(error_at(SOLUTIONS[k][0] - NUDGE, SOLUTIONS[k][1]) - errors[k]);
        lw_lab_number(lab, errors[k], "error at %s", names[k]);
    }
    draw_mappings(lab);
    draw_contours(lab);
    lw_lab_claim(
        lab, errors[1] < rises[0] && rises[1] < rises[0] / 100,
        "The saturated solution is nearly as good as the optimum, and far more stable",
        "its error is %.1g; lowering w by %g changes that by %.1g, and the optimum's by %.1g",
        errors[1], NUDGE, rises[1], rises[0]);
    return LW_OK;
}

const lw_experiment lw_experiment_saturating_sigmoid = {"3.4", "The saturating sigmoid problem",
                                                        NULL, run};
