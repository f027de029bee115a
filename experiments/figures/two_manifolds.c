/* A top unit parts two manifolds where an RBM cannot. */
#include <math.h>

#include "experiments/boltzmann/toy.h"

static lw_status run(lw_lab *lab, lw_error *err) {
    static const char *const titles[] = {"RBM, w = 0.20", "DBM, w = 0.16"};
    double gaps[2];
    lw_page_paragraph(
        lab->page,
        "The inputs have the biases 2.5 and -2.5, the hidden units 0; all offsets are 12.5.");
    for (int deep = 0; deep < 2; deep++) {
        lw_toy toy;
        lw_toy_plan plan = lw_toy_manifolds(deep);
        LW_TRY(lw_toy_make(lab, &plan, &toy, err));
        lw_matrix sums = lw_toy_plane(lab, &toy, 1 | 2, 0);
        if (!sums.data) return lw_fail_memory(err);
        double peak = 0;
        for (int64_t k = 0; k < sums.columns; k++) peak = fmax(peak, lw_matrix_get(sums, 0, k));
        gaps[deep] = lw_matrix_get(sums, 0, LW_TOY_TRIALS) / peak;
        lw_toy_show(lab, lw_toy_plane(lab, &toy, 1, 2), titles[deep], "x1", "x2");
        lw_lab_number(lab, gaps[deep], "%s: density between the manifolds", titles[deep]);
    }
    lw_lab_claim(lab, gaps[1] < 0.2 && gaps[0] > 0.5, "only the DBM separates the two manifolds",
                 "at x1 + x2 = 25 the density is %.2f of its peak, against the RBM's %.2f", gaps[1],
                 gaps[0]);
    return LW_OK;
}

const lw_experiment lw_experiment_two_manifolds = {
    "4.6", "A top unit parts two manifolds where an RBM cannot", NULL, run};
