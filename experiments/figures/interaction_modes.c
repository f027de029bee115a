/* The preserve and the complement mode of two binomial units. */
#include "experiments/boltzmann/toy.h"

static double correlation(lw_matrix plane) {
    double mean = 0, square = 0, product = 0; /* both units have the same marginal */
    for (int y = 0; y < LW_TOY_VALUES; y++)
        for (int x = 0; x < LW_TOY_VALUES; x++) {
            double chance = lw_matrix_get(plane, y, x);
            mean += chance * x;
            square += chance * x * x;
            product += chance * x * y;
        }
    return (product - mean * mean) / (square - mean * mean);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    static const char *const titles[] = {"Independent, w = 0", "Preserve mode, w = 0.236",
                                         "Complement mode, w = -0.4"};
    static const double weights[] = {0, 0.236, -0.4};
    int modes[3];
    double correlations[3];
    lw_page_paragraph(lab->page, "Both biases are -2.5. The positive weight is the one that makes "
                                 "the two clusters equally likely.");
    for (int k = 0; k < 3; k++) {
        lw_toy toy;
        LW_TRY(lw_toy_make(lab, &(lw_toy_plan){2, {-2.5, -2.5}, {{0, weights[k]}}}, &toy, err));
        lw_matrix plane = lw_toy_plane(lab, &toy, 1, 2);
        if (!plane.data) return lw_fail_memory(err);
        lw_toy_show(lab, plane, titles[k], "x", "y");
        lw_lab_number(lab, modes[k] = lw_toy_modes(plane), "%s: modes", titles[k]);
        lw_lab_number(lab, correlations[k] = correlation(plane), "%s: correlation", titles[k]);
    }
    lw_lab_claim(lab, modes[1] == 2, "with a b w > 0 the distribution is bimodal", "%d modes",
                 modes[1]);
    lw_lab_claim(lab, modes[2] == 1 && correlations[2] < -0.3,
                 "with a b w < 0 it is one elongated cloud", "%d mode, correlation %.2f", modes[2],
                 correlations[2]);
    return LW_OK;
}

const lw_experiment lw_experiment_interaction_modes = {
    "4.2", "The preserve and the complement mode of two binomial units", NULL, run};
