/* One layer on one subsample, through the stages: distances, score, spectrum, measures. */
#ifndef LW_ANALYSIS_TRIAL_H
#define LW_ANALYSIS_TRIAL_H

#include "analysis/method.h"
#include "analysis/outcome.h"

typedef struct {
    const lw_analysis_method *method;
    const lw_repeat *repeat;
    int64_t layer;
    bool score_only; /* as for a subsample that only breaks a tie */
    lw_outcome outcome;
} lw_trial;

/* `cells` is the layer, open. Advances the job by lw_trial_work. */
lw_status lw_trial_run(const lw_trial *trial, const lw_cells *cells, lw_error *err);
int64_t lw_trial_work(const lw_trial *trial);

#endif
