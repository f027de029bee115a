/* Figure 5.2: the clouds that random Coulomb matrices make of a few molecules. */
#include "data/moments.h"
#include "experiments/chemistry.h"

enum { MOLECULES = 8, COPIES = 40 };

/* The share of the centred plane's variance that lies within the molecules' clouds. */
static double share_within(lw_matrix plane) {
    double all = 0, within = 0;
    for (int axis = 0; axis < 2; axis++) {
        for (int64_t first = 0; first < plane.columns; first += COPIES) {
            lw_moments cloud = {0};
            for (int i = 0; i < COPIES; i++)
                lw_moments_add(&cloud, lw_matrix_get(plane, axis, first + i));
            within += cloud.squares;
            all += cloud.squares + COPIES * cloud.mean * cloud.mean;
        }
    }
    return within / all;
}

static lw_status draw(lw_lab *lab, lw_molecules *set, lw_error *err) {
    static const double noises[] = {0, 1, 10, 100};
    const lw_molecules *few;
    double within[LW_COUNT(noises)];
    int classes[MOLECULES * COPIES];
    for (int i = 0; i < LW_COUNT(classes); i++) classes[i] = i / COPIES;
    LW_TRY(lw_lab_some_molecules(lab, set, MOLECULES, MOLECULES, &few, err));
    for (int i = 0; i < LW_COUNT(noises); i++) {
        lw_matrix rows, plane;
        LW_TRY(lw_lab_coulomb(lab, few, noises[i], COPIES, &rows, err));
        LW_TRY(lw_lab_plane(lab, LW_MANHATTAN, rows, &plane, err));
        lw_lab_scatter(lab, (lw_figure){lw_pool_format(&lab->pool, "Noise %g", noises[i])}, plane,
                       classes, MOLECULES, NULL);
        within[i] = share_within(plane);
        lw_lab_number(lab, within[i], "variance_within_molecules_at_noise_%g", noises[i]);
    }
    lw_lab_claim(lab, within[0] < within[1] && within[1] < within[2] && within[2] < within[3],
                 "More noise spreads each molecule into a larger cloud",
                 "%.1f%%, %.1f%%, %.1f%% and %.1f%% of the variance lies within molecules at noise "
                 "0, 1, 10 and 100",
                 100 * within[0], 100 * within[1], 100 * within[2], 100 * within[3]);
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    return lw_lab_with_molecules(lab, LW_QM7, draw, err);
}

const lw_experiment lw_experiment_coulomb_clouds = {
    "5.2", "Random Coulomb matrices turn each molecule into a cloud", "qm7", run};
