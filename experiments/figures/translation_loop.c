/* Both modes together make a loop, as a translation does. */
#include <math.h>

#include "experiments/boltzmann/toy.h"

enum { SECTORS = 8 };

static const lw_claim claims[] = {
    {"The sensors' distribution is a closed loop",
     "mass of the ring's thinnest eighth less that of the centre, as a share of an eighth", 0.5,
     INFINITY},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    const double w = 0.35, middle = LW_TOY_TRIALS / 2.0, inner = 6;
    lw_toy toy;
    LW_TRY(lw_toy_make(
        rep, &(lw_toy_parameters){4, {0}, {{0, 0, w, w}, {0, 0, w, rep->control ? w : -w}}}, &toy,
        err));
    lw_matrix sensors = lw_toy_plane(rep, &toy, 1, 2);
    if (!sensors.data) return lw_fail_memory(err);
    lw_toy_show(rep, lw_toy_plane(rep, &toy, 1, 4), "A sensor and a hidden unit", "x1", "y1");
    lw_toy_show(rep, sensors, "The two sensors", "x1", "x2");

    double centre = 0, sectors[SECTORS] = {0}, thinnest = 1;
    for (int y = 0; y < LW_TOY_VALUES; y++)
        for (int x = 0; x < LW_TOY_VALUES; x++) {
            int sector =
                (int)lround(atan2(y - middle, x - middle) / (2 * M_PI) * SECTORS + SECTORS) %
                SECTORS;
            *(hypot(x - middle, y - middle) < inner ? &centre : &sectors[sector]) +=
                lw_matrix_get(sensors, y, x);
        }
    for (int k = 0; k < SECTORS; k++) thinnest = fmin(thinnest, sectors[k]);
    lw_rep_number(rep, centre, "centre");
    lw_rep_numbers(rep, sectors, SECTORS, "sectors");
    lw_rep_claim(rep, 0, SECTORS * (thinnest - centre));
    return LW_OK;
}

const lw_experiment lw_experiment_translation_loop = {
    "4.3",
    "Both modes together make a loop, as a translation does",
    NULL,
    run,
    claims,
    LW_SWITCHED_OFF,
    "All four weights are positive.",
    .size = LW_EXACT_SIZE,
    .settings = "Of the four weights of 0.35, that from x2 to y2 is negative."};
