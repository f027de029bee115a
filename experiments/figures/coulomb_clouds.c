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

static const lw_claim claims[] = {
    {"More noise spreads each molecule into a larger cloud",
     "least fall in the share of variance within molecules, from noise 100 to 10, 1 and 0",
     LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    static const double noises[] = {100, 10, 1, 0};
    const lw_molecules *few;
    double within[LW_COUNT(noises)];
    int classes[MOLECULES * COPIES];
    for (int i = 0; i < LW_COUNT(classes); i++) classes[i] = i / COPIES;
    LW_TRY(lw_rep_qm7(rep, MOLECULES, MOLECULES, &few, err));
    for (int i = 0; i < LW_COUNT(noises); i++) {
        lw_matrix rows, plane;
        LW_TRY(lw_rep_coulomb(rep, few, rep->control ? 0 : noises[i], COPIES, &rows, err));
        LW_TRY(lw_rep_plane(rep, LW_MANHATTAN, rows, &plane, err));
        lw_rep_scatter(rep, (lw_figure){lw_pool_format(&rep->pool, "Noise %g", noises[i])}, plane,
                       classes, MOLECULES, NULL);
        within[i] = share_within(plane);
        lw_rep_number(rep, within[i], "variance_within_molecules_at_noise_%g", noises[i]);
    }
    lw_rep_claim(rep, 0, lw_least_fall(within, LW_COUNT(noises)));
    return LW_OK;
}

const lw_experiment lw_experiment_coulomb_clouds = {
    "5.2",
    "Random Coulomb matrices turn each molecule into a cloud",
    "qm7",
    run,
    claims,
    LW_SWITCHED_OFF,
    "No noise is added.",
    10,
    "8 random molecules, 40 matrices of each."};
