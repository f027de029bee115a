/* Figure 3.5: noisy descent on the saturating sigmoid problem, at a small and a large rate. */
#include "experiments/toys.h"

enum { STEPS = 200000, QUICK_STEPS = 20000, SHOWN = 1000 };

static const double RATES[] = {0.1, 1}, W_PACE = 100, PERTURBATION = 0.02, SATURATED = 1.5;

/* Returns the share of the steps that were spent in saturation. */
static double simulate(lw_lab *lab, double rate, double ws[SHOWN], double vs[SHOWN]) {
    lw_random random = lw_random_stream(lab->seed, "saturating", 0);
    int steps = lab->quick ? QUICK_STEPS : STEPS, saturated = 0;
    double w = 1, v = 1, gradient[2];
    for (int step = 0; step < steps; step++) {
        lw_saturating_error(w, v, PERTURBATION * lw_random_normal(&random), gradient);
        w -= rate * W_PACE * gradient[0];
        v -= rate * gradient[1];
        saturated += w * w > SATURATED * SATURATED;
        ws[step / (steps / SHOWN)] = w;
        vs[step / (steps / SHOWN)] = v;
    }
    return (double)saturated / steps;
}

static lw_status run(lw_lab *lab, __attribute__((unused)) lw_error *err) {
    lw_figure figure = {"Where descent spends its time", .x = {"w"}, .y = {"v"}};
    double shares[2], ws[SHOWN], vs[SHOWN];
    for (int k = 0; k < 2; k++) {
        shares[k] = simulate(lab, RATES[k], ws, vs);
        lw_figure_add(&figure,
                      (lw_series){k ? "large rate" : "small rate", LW_POINTS, SHOWN, ws, vs});
        lw_lab_number(lab, shares[k], "share saturated at rate %g", RATES[k]);
    }
    lw_lab_figure(lab, &figure);
    lw_lab_claim(lab, shares[0] < 0.5 && shares[1] > 0.5,
                 "A large rate drives the unit into saturation",
                 "w is above %g for %.0f%% of the steps at rate %g, and %.0f%% at rate %g",
                 SATURATED, 100 * shares[0], RATES[0], 100 * shares[1], RATES[1]);
    return LW_OK;
}

const lw_experiment lw_experiment_saturating_descent = {
    "3.5", "Learning noise favours the saturated solution", NULL, run};
