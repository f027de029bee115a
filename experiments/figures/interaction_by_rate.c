/* Figure 4.20: higher learning rates favour the complement mode. */
#include "experiments/boltzmann/models.h"

static const double RATES[] = {LW_USUAL_RATE, LW_HIGH_RATE};

#define LOWER(model)                                                                               \
    {                                                                                              \
        "In the " model ", a higher rate lowers the first LIN",                                    \
            "its fall at equal norms of the weights, averaged over those that both runs "          \
            "reach, " model,                                                                       \
            LW_CLEAR_CHANGE                                                                        \
    }

static const lw_claim claims[] = {LOWER("DBM"), LOWER("PCD stack"), LOWER("CD-1 stack"), {0}};

/* The first layer's interaction number when its weights first reach this norm. */
static double interaction_at(const lw_training_log *log, double norm) {
    const double *norms = log->layers[0].weight_norm, *numbers = log->layers[0].interaction;
    int64_t i = 0;
    while (i < log->count - 1 && norms[i] < norm) i++;
    double before = i ? norms[i - 1] : 0, number = i ? numbers[i - 1] : 0;
    return number + (numbers[i] - number) * (norm - before) / fmax(1e-30, norms[i] - before);
}

static double mean_fall(const lw_training_log *slow, const lw_training_log *fast) {
    enum { POINTS = 50 };
    double reach = fmin(slow->layers[0].weight_norm[slow->count - 1],
                        fast->layers[0].weight_norm[fast->count - 1]);
    double low = 0, high = 0;
    for (int i = 1; i <= POINTS; i++) {
        low += interaction_at(slow, reach * i / POINTS) / POINTS;
        high += interaction_at(fast, reach * i / POINTS) / POINTS;
    }
    return lw_interaction_fall(low, high);
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_image_set set;
    LW_TRY(lw_rep_image_set(rep, LW_DIGITS, &set, err));
    for (lw_boltzmann_model m = 0; m < LW_TIED_STACK; m++) {
        lw_trained trained[2];
        for (int r = 0; r < 2; r++)
            LW_TRY(lw_rep_boltzmann(rep, &set, m, RATES[r], &trained[r], err));
        lw_figure figure = {lw_boltzmann_titles[m], .x = {"norm of the first weights"},
                            .y = {"layer interaction number"}, .ordered = true};
        for (int r = 0; r < 2; r++)
            lw_add_interaction(rep, &figure, &trained[r].log, 0,
                               (lw_series){lw_rep_text(rep, "rate %g", RATES[r]),
                                           .x = trained[r].log.layers[0].weight_norm});
        lw_rep_figure(rep, &figure);
        lw_rep_claim(rep, m, mean_fall(&trained[0].log, &trained[1].log));
    }
    return LW_OK;
}

const lw_experiment lw_experiment_interaction_by_rate = {
    "4.20",
    "Higher learning rates favour the complement mode",
    "mnist",
    run,
    claims,
    LW_UNTRAINED,
    LW_BOLTZMANN_SIZES,
    .settings = "The rates are the two that the text names, 0.004 and 0.013."};
