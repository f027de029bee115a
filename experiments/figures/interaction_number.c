/* The interaction number of three binomial units. */
#include "experiments/boltzmann/toy.h"

enum { CASES = 4 };

static lw_status run(lw_lab *lab, lw_error *err) {
    static const double weights[CASES] = {-0.3, -0.15, 0, 0.111};
    bool held = true;
    double numbers[CASES];
    int modes[CASES];
    lw_page_paragraph(lab->page, "All biases are -2.25, and all pairs have the weight w.");
    for (int k = 0; k < CASES; k++) {
        double w = weights[k];
        float scratch[2 * LW_TOY_UNITS];
        lw_toy toy;
        LW_TRY(lw_toy_make(lab, &(lw_toy_plan){3, {-2.25, -2.25, -2.25}, {{0, w, w}, {0, 0, w}}},
                           &toy, err));
        lw_matrix plane = lw_toy_plane(lab, &toy, 1, 2);
        numbers[k] = lw_machine_lateral_interaction(toy.machine, 0, scratch);
        modes[k] = lw_toy_modes(plane);
        held &= modes[k] == (numbers[k] > 0 ? 2 : 1);
        lw_toy_show(lab, plane, lw_pool_format(&lab->pool, "w = %g, IN = %.2f", w, numbers[k]),
                    "x1", "x2");
        lw_lab_number(lab, numbers[k], "interaction number at %g", w);
    }
    lw_lab_claim(lab, held, "a negative interaction number gives one mode, and a positive one two",
                 "%d mode at IN = %.2f, %d at IN = %.2f", modes[0], numbers[0], modes[CASES - 1],
                 numbers[CASES - 1]);
    return LW_OK;
}

const lw_experiment lw_experiment_interaction_number = {
    "4.4", "The interaction number of three binomial units", NULL, run};
