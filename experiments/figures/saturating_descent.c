/* Figure 3.5: noisy descent on the saturating sigmoid problem, at a small and a large rate. */
#include "experiments/toys.h"

enum { STEPS = 200000, QUICK_STEPS = 20000, SHOWN = 1000 };

static const double RATES[] = {0.1, 1}, W_PACE = 100, SATURATED = 1.5;

/* Returns the share of the steps that were spent in saturation. */
static double simulate(lw_replicate *rep, double rate, double ws[SHOWN], double vs[SHOWN]) {
    lw_random random = lw_random_stream(rep->seed, "saturating", 0);
    int steps = rep->quick ? QUICK_STEPS : STEPS, saturated = 0;
    double w = 1, v = 1, gradient[2], perturbation = lw_rep_draw(rep, "perturbation", 0.01, 0.04);
    for (int step = 0; step < steps; step++) {
        lw_saturating_error(w, v, perturbation * lw_random_normal(&random), gradient);
        w -= rate * W_PACE * gradient[0];
        v -= rate * gradient[1];
        saturated += w * w > SATURATED * SATURATED;
        ws[step / (steps / SHOWN)] = w;
        vs[step / (steps / SHOWN)] = v;
    }
    return (double)saturated / steps;
}

static const lw_claim claims[] = {
    {"A small rate keeps most of the mass near the optimum, and a large one moves it into "
     "saturation",
     "the lesser of the shares of steps with w below 1.5 at the small rate, and above at the large",
     0.5, INFINITY, "most"},
    {0},
};

static lw_status run(lw_replicate *rep, __attribute__((unused)) lw_error *err) {
    lw_figure figure = {"Where descent spends its time", .x = {"w"}, .y = {"v"}};
    double shares[2], ws[SHOWN], vs[SHOWN];
    for (int k = 0; k < 2; k++) {
        shares[k] = simulate(rep, RATES[rep->control ? 0 : k], ws, vs);
        lw_figure_add(&figure,
                      (lw_series){k ? "large rate" : "small rate", LW_POINTS, SHOWN, ws, vs});
        lw_rep_number(rep, shares[k], "share saturated at rate %g", RATES[k]);
    }
    lw_rep_figure(rep, &figure);
    lw_rep_claim(rep, 0, fmin(1 - shares[0], shares[1]));
    return LW_OK;
}

const lw_experiment lw_experiment_saturating_descent = {
    "3.5",
    "Learning noise favours the saturated solution",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "Both rates are the small one.",
    10,
    "200000 steps.",
    .settings = "The rates 0.1 and 1 were chosen to fit the thesis's words. Each seed draws the "
                "gradient's perturbation from 0.01 to 0.04."};
