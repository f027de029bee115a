/* The toy DBM's layers forget the place within a manifold. */
#include <math.h>

#include "experiments/boltzmann/toy.h"

/* Between x1 + x2 and a layer, on the first manifold. */
static double correlation_within(lw_matrix plane) {
    double total = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    for (int i = 0; i < plane.rows; i++)
        for (int j = 0; j < LW_TOY_TRIALS; j++) {
            double probability = lw_matrix_get(plane, i, j);
            total += probability;
            x += probability * j;
            y += probability * i;
            xx += probability * j * j;
            yy += probability * i * i;
            xy += probability * i * j;
        }
    return (xy - x * y / total) / sqrt((xx - x * x / total) * (yy - y * y / total));
}

static const lw_claim claims[] = {
    {"Each layer depends less on the place within a manifold",
     "least fall in its correlation with x1 + x2 there", LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    static const char *const names[] = {"x1 + x2", "y", "z"};
    static const unsigned units[] = {1 | 2, 4, 8};
    lw_toy toy;
    lw_toy_parameters parameters = lw_toy_manifolds(rep, true);
    if (rep->control) {
        parameters.weights[0][3] = parameters.weights[1][3] = parameters.weights[2][3];
        parameters.weights[2][3] = 0;
    }
    double correlations[3];
    LW_TRY(lw_toy_make(rep, &parameters, &toy, err));
    for (int l = 0; l < 3; l++) {
        lw_matrix plane = lw_toy_plane(rep, &toy, units[0], units[l]);
        correlations[l] = correlation_within(plane);
        lw_toy_show(rep, plane, lw_pool_format(&rep->pool, "The input and %s", names[l]), names[0],
                    names[l]);
    }
    lw_rep_numbers(rep, correlations, 3, "correlations");
    lw_rep_claim(rep, 0, lw_least_fall(correlations, 3));
    return LW_OK;
}

const lw_experiment lw_experiment_toy_invariance = {
    "4.7",
    "The toy DBM's layers forget the place within a manifold",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "The top unit stands beside the first hidden one, not above it.",
    10,
    "Exact.",
    .settings = "As in 4.6."};
