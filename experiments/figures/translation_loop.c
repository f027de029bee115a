/* Both modes together make a loop, as a translation does. */
#include <math.h>

#include "experiments/boltzmann/toy.h"

enum { SECTORS = 8 };

static lw_status run(lw_lab *lab, lw_error *err) {
    const double w = 0.35, middle = LW_TOY_TRIALS / 2.0, inner = 6;
    lw_toy toy;
    LW_TRY(lw_toy_make(lab, &(lw_toy_plan){4, {0}, {{0, 0, w, w}, {0, 0, w, -w}}}, &toy, err));
    lw_page_paragraph(
        lab->page,
        "All biases are 0. Each x is joined to each y by 0.35, except x2 to y2, by -0.35.");
    lw_matrix sensors = lw_toy_plane(lab, &toy, 1, 2);
    if (!sensors.data) return lw_fail_memory(err);
    lw_toy_show(lab, lw_toy_plane(lab, &toy, 1, 4), "A sensor and a hidden unit", "x1", "y1");
    lw_toy_show(lab, sensors, "The two sensors", "x1", "x2");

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
    lw_lab_number(lab, centre, "centre");
    lw_lab_json(lab, lw_json_reals(sectors, SECTORS), "sectors");
    lw_lab_claim(
        lab, centre < 0.001 && thinnest > 0.02, "the sensors' distribution is a closed loop",
        "the centre has %.2g of the mass, the thinnest eighth of the ring %.2g", centre, thinnest);
    return LW_OK;
}

const lw_experiment lw_experiment_translation_loop = {
    "4.3", "Both modes together make a loop, as a translation does", NULL, run};
