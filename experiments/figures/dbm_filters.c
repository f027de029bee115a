/* Figure 4.11: a DBM's filters grow more global with each layer. */
#include "experiments/boltzmann/models.h"

enum { LAYERS = 3 };

static const lw_claim claims[] = {
    {"The filters grow more global with each layer",
     "least fall in the share of their squares within 7 × 7 pixels of the peak", LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    for (lw_image_set_name which = LW_DIGITS; which <= LW_CHARACTERS; which++) {
        lw_image_set set;
        lw_trained dbm;
        double locality[LAYERS];
        if (!lw_rep_uses_set(rep, which)) continue;
        LW_TRY(lw_rep_image_set(rep, which, &set, err));
        LW_TRY(lw_rep_boltzmann(rep, &set, LW_DBM, LW_USUAL_RATE, &dbm, err));
        for (int l = 0; l < LAYERS; l++)
            LW_TRY(lw_rep_filters(rep, dbm.model, l + 1, set.title, &locality[l], err));
        if (which == LW_DIGITS) lw_rep_claim(rep, 0, lw_least_fall(locality, LAYERS));
    }
    return LW_OK;
}

const lw_experiment lw_experiment_dbm_filters = {
    "4.11",
    "A DBM's filters grow more global with each layer",
    "mnist",
    run,
    claims,
    LW_RANDOM_WEIGHTS,
    LW_BOLTZMANN_SIZES,
    .settings = "MNIST takes the place of the thesis's characters, which have its size and style."};
