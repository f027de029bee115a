/* Figure 4.21: at a high rate, PCD's interaction numbers drop and CD's do not. */
#include "experiments/boltzmann/models.h"

enum { PCD, CD };

static const lw_claim claims[] = {
    [PCD] = {"Under PCD the LIN drops to negative values late in training",
             "the first layer's last LIN over its peak", -INFINITY, -0.05,
             .cause =
                 "The drop is claimed late in 240000 updates, so a shorter run cannot refute it."},
    [CD] = {"Under CD-1 it rises steadily",
            "its least rise from one quarter of the training to the next", LW_CLEAR_CHANGE},
    {0},
};

static void measure(lw_replicate *rep, const lw_training_log *pcd, const lw_training_log *cd) {
    const double *rising = cd->layers[0].interaction;
    double peak = 1, least = INFINITY;
    for (int64_t i = 0; i < pcd->count; i++) peak = fmax(peak, pcd->layers[0].interaction[i]);
    for (int64_t quarter = 1, last = cd->count - 1; quarter < 4; quarter++)
        least = fmin(least, lw_interaction_fall(rising[last * (quarter + 1) / 4],
                                                rising[last * quarter / 4]));
    lw_rep_claim(rep, PCD, pcd->layers[0].interaction[pcd->count - 1] / peak);
    lw_rep_claim(rep, CD, least);
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_image_set set;
    lw_trained stacks[2];
    LW_TRY(lw_rep_image_set(rep, LW_DIGITS, &set, err));
    for (int cd = 0; cd < 2; cd++)
        LW_TRY(lw_rep_first_rbm(rep, &set, LW_PCD_STACK + cd, LW_HIGH_RATE, &stacks[cd], err));
    for (int l = 0; l < stacks->model->layer_count; l++) {
        lw_figure figure = {lw_layer_names[l + 1], .x = {"updates"},
                            .y = {"layer interaction number"}};
        for (int cd = 0; cd < 2; cd++)
            lw_add_interaction(rep, &figure, &stacks[cd].log, l,
                               (lw_series){lw_boltzmann_titles[LW_PCD_STACK + cd], .dashed = cd});
        lw_rep_figure(rep, &figure);
    }
    measure(rep, &stacks[PCD].log, &stacks[CD].log);
    return LW_OK;
}

const lw_experiment lw_experiment_interaction_drop = {
    "4.21",
    "At a high rate, PCD's interaction numbers drop and CD's do not",
    "mnist",
    run,
    claims,
    LW_UNTRAINED,
    .size = "Half the thesis's units and a tenth of its updates (24000).",
    .full_size =
        "The thesis's first RBM, which the layers above do not affect: 800 units, 240000 updates."};
