/* The preserve and the complement mode of two binomial units. */
#include "experiments/boltzmann/toy.h"

static double correlation(lw_matrix plane) {
    double mean = 0, square = 0, product = 0; /* both units have the same marginal */
    for (int y = 0; y < LW_TOY_VALUES; y++)
        for (int x = 0; x < LW_TOY_VALUES; x++) {
            double probability = lw_matrix_get(plane, y, x);
            mean += probability * x;
            square += probability * x * x;
            product += probability * x * y;
        }
    return (product - mean * mean) / (square - mean * mean);
}

enum { PRESERVE, COMPLEMENT, INDEPENDENT, CASES };

static const lw_claim claims[] = {
    [PRESERVE] = {"With a b w > 0 the distribution is bimodal", "modes", 2, 2, "2"},
    [COMPLEMENT] = {"With a b w < 0 it is one elongated cloud",
                    "its length over its width, or 0 if it has several modes", 1.5, INFINITY,
                    .cause =
                        "At the weight -0.4 the cloud splits in two for some of the drawn biases."},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    static const char *const titles[CASES] = {"Preserve mode", "Complement mode", "Independent"};
    double bias = lw_rep_draw(rep, "bias", -3, -2);
    const double weights[CASES] = {lw_toy_balanced_weight(2, bias), -0.4, 0};
    for (int k = 0; k < CASES; k++) {
        lw_toy toy;
        double w = rep->control ? 0 : weights[k];
        LW_TRY(lw_toy_make(rep, &(lw_toy_parameters){2, {bias, bias}, {{0, w}}}, &toy, err));
        lw_matrix plane = lw_toy_plane(rep, &toy, 1, 2);
        if (!plane.data) return lw_fail_memory(err);
        lw_toy_show(rep, plane, lw_rep_text(rep, "%s, w = %.3g", titles[k], w), "x", "y");
        int modes = lw_toy_modes(plane);
        double r = correlation(plane);
        lw_rep_number(rep, r, "%s: correlation", titles[k]);
        if (k == PRESERVE) lw_rep_claim(rep, k, modes);
        if (k == COMPLEMENT) lw_rep_claim(rep, k, modes == 1 ? sqrt((1 - r) / (1 + r)) : 0);
    }
    return LW_OK;
}

const lw_experiment lw_experiment_interaction_modes = {
    "4.2",
    "The preserve and the complement mode of two binomial units",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "The weight is 0.",
    10,
    "Exact.",
    .settings = "Each seed draws the bias from -3 to -2. The positive weight makes both clusters "
                "equally likely; the negative one is the -0.4 of figure 4.13."};
