/* One layer on one subsample, through the stages: distances, score, spectrum, measures. */
#ifndef LW_ANALYSIS_TRIAL_H
#define LW_ANALYSIS_TRIAL_H

#include "analysis/method.h"

typedef struct {
    lw_trial_part *parts; /* of the tasks that score these rows; one, where it approximates */
    int64_t count;
    int64_t layer;
    bool score_only; /* as for a subsample that only breaks a tie */
} lw_trial;

/* `cells` is the layer, open. Advances the job by lw_trial_work. */
lw_status lw_trial_run(const lw_trial *trial, const lw_cells *cells, lw_error *err);
int64_t lw_trial_work(const lw_trial *trial);

#endif
