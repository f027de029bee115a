/* A trial as a flat list of numbers, to store it or to send it to another process. */
#include "analysis/study.h"

/* One walk over the members serves counting, packing and unpacking. */
typedef struct {
    const double *from;
    double *to;
    int64_t count;
} walk;

static double carry(walk *w, double value) {
    if (w->to) w->to[w->count] = value;
    if (w->from) value = w->from[w->count];
    w->count++;
    return value;
}

#define CARRY(w, member) ((member) = carry(w, (double)(member)))

static void carry_all(walk *w, double *values, int64_t count) {
    for (int64_t i = 0; values && i < count; i++) CARRY(w, values[i]);
}

static void carry_facts(walk *w, lw_distances *facts) {
    CARRY(w, facts->pairs.rows);
    CARRY(w, facts->scaling.features.varying);
    CARRY(w, facts->scaling.features.largest);
    CARRY(w, facts->scaling.features.largest_variance);
    CARRY(w, facts->scaling.features.total_variance);
    CARRY(w, facts->repeated);
    CARRY(w, facts->farthest);
    CARRY(w, facts->farthest_square);
    CARRY(w, facts->mean_square);
}

static int64_t carry_trial(walk *w, const lw_study *study, lw_trial *trial) {
    int64_t rank = study->settings.rank;
    for (lw_width_outcome *width = trial->widths;
         width < trial->widths + study->settings.quantiles.count; width++) {
        carry_all(w, width->curve, rank + 1);
        CARRY(w, width->fit.dimension);
        CARRY(w, width->fit.loss);
        CARRY(w, width->fit.noise);
        CARRY(w, width->fit.estimated_error);
        CARRY(w, width->is_double);
    }
    carry_all(w, trial->curve, rank + 1);
    carry_all(w, trial->figures, LW_FIGURES);
    carry_all(w, trial->logistic, rank);
    CARRY(w, trial->best_width);
    CARRY(w, trial->signal);
    CARRY(w, trial->at_edge);
    CARRY(w, trial->skipped_zeros);
    CARRY(w, trial->landmarks);
    CARRY(w, trial->approximation_error);
    carry_facts(w, &trial->facts);
    return w->count;
}

int64_t lw_trial_size(const lw_study *study) {
    return carry_trial(&(walk){0}, study, study->trials);
}

void lw_trial_pack(const lw_study *study, lw_trial *trial, double *numbers) {
    carry_trial(&(walk){.to = numbers}, study, trial);
}

void lw_trial_unpack(const lw_study *study, const double *numbers, lw_trial *trial) {
    carry_trial(&(walk){.from = numbers}, study, trial);
}
