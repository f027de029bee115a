/* The interaction number of three binomial units. */
#include "experiments/boltzmann/toy.h"

enum { CASES = 4 };

static const double BIAS = -2.25;

static const lw_claim claims[] = {
    {"A negative interaction number gives one mode, and a positive one two",
     "modes at the positive number, less the most at a negative one", 1, 1, "1"},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    const double weights[CASES] = {-0.3, lw_rep_draw(rep, "weight", -0.3, 0), 0,
                                   lw_toy_balanced_weight(3, BIAS)};
    double numbers[CASES];
    int modes[CASES];
    for (int k = 0; k < CASES; k++) {
        double w = rep->control ? 0 : weights[k];
        float scratch[2 * LW_TOY_UNITS];
        lw_toy toy;
        LW_TRY(lw_toy_make(rep, &(lw_toy_parameters){3, {BIAS, BIAS, BIAS}, {{0, w, w}, {0, 0, w}}},
                           &toy, err));
        lw_matrix plane = lw_toy_plane(rep, &toy, 1, 2);
        numbers[k] = lw_machine_lateral_interaction(toy.machine, 0, scratch);
        modes[k] = lw_toy_modes(plane);
        lw_toy_show(rep, plane, lw_pool_format(&rep->pool, "w = %.3g, IN = %.2f", w, numbers[k]),
                    "x1", "x2");
        lw_rep_number(rep, numbers[k], "interaction number at %g", w);
    }
    lw_rep_claim(rep, 0, modes[CASES - 1] - LW_MAX(modes[0], modes[1]));
    return LW_OK;
}

const lw_experiment lw_experiment_interaction_number = {
    "4.4",
    "The interaction number of three binomial units",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "The weights are 0.",
    10,
    "Exact.",
    .settings = "The negative weights are -0.3 and one that each seed draws above it. The positive "
                "one makes both clusters equally likely."};
