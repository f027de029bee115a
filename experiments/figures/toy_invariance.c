/* The toy DBM's layers forget the place within a manifold. */
#include <math.h>

#include "experiments/boltzmann/toy.h"

/* Between x1 + x2 and a layer, on the first manifold. */
static double correlation_within(lw_matrix plane) {
    double total = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    for (int i = 0; i < plane.rows; i++)
        for (int j = 0; j < LW_TOY_TRIALS; j++) {
            double chance = lw_matrix_get(plane, i, j);
            total += chance;
            x += chance * j;
            y += chance * i;
            xx += chance * j * j;
            yy += chance * i * i;
            xy += chance * i * j;
        }
    return (xy - x * y / total) / sqrt((xx - x * x / total) * (yy - y * y / total));
}

static lw_status run(lw_lab *lab, lw_error *err) {
    static const char *const names[] = {"x1 + x2", "y", "z"};
    static const unsigned units[] = {1 | 2, 4, 8};
    lw_toy toy;
    lw_toy_plan plan = lw_toy_manifolds(true);
    double correlations[3];
    LW_TRY(lw_toy_make(lab, &plan, &toy, err));
    for (int l = 0; l < 3; l++) {
        lw_matrix plane = lw_toy_plane(lab, &toy, units[0], units[l]);
        correlations[l] = correlation_within(plane);
        lw_toy_show(lab, plane, lw_pool_format(&lab->pool, "The input and %s", names[l]), names[0],
                    names[l]);
    }
    lw_lab_json(lab, lw_json_reals(correlations, 3), "correlations");
    lw_lab_claim(lab, correlations[2] < correlations[1] && correlations[1] < correlations[0],
                 "each layer depends less on the place within a manifold",
                 "correlations with the input there: %.2f, %.2f, %.2f", correlations[0],
                 correlations[1], correlations[2]);
    return LW_OK;
}

const lw_experiment lw_experiment_toy_invariance = {
    "4.7", "The toy DBM's layers forget the place within a manifold", NULL, run};
