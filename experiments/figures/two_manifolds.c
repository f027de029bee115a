/* A top unit parts two manifolds where an RBM cannot. */
#include <math.h>

#include "experiments/boltzmann/toy.h"

static const lw_claim claims[] = {
    {"Only the DBM separates the two manifolds",
     "density at x1 + x2 = 25 as a share of its peak, the RBM's less the DBM's", 0.5, INFINITY,
     .cause = "The gap depends on the bias, which the thesis gives only in its drawing."},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    static const char *const titles[] = {"RBM, w = 0.20", "DBM, w = 0.16"};
    double gaps[2];
    for (int deep = 0; deep < 2; deep++) {
        lw_toy toy;
        lw_toy_parameters parameters = lw_toy_manifolds(rep, deep);
        if (rep->control) parameters.weights[2][3] = 0;
        LW_TRY(lw_toy_make(rep, &parameters, &toy, err));
        lw_matrix sums = lw_toy_plane(rep, &toy, 1 | 2, 0);
        if (!sums.data) return lw_fail_memory(err);
        double peak = 0;
        for (int64_t k = 0; k < sums.columns; k++) peak = fmax(peak, lw_matrix_get(sums, 0, k));
        gaps[deep] = lw_matrix_get(sums, 0, LW_TOY_TRIALS) / peak;
        lw_toy_show(rep, lw_toy_plane(rep, &toy, 1, 2), titles[deep], "x1", "x2");
        lw_rep_number(rep, gaps[deep], "%s: density between the manifolds", titles[deep]);
    }
    lw_rep_claim(rep, 0, gaps[0] - gaps[1]);
    return LW_OK;
}

const lw_experiment lw_experiment_two_manifolds = {
    "4.6",
    "A top unit parts two manifolds where an RBM cannot",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "The top unit is cut off.",
    10,
    "Exact.",
    .settings = LW_MANIFOLDS_SETTING};
