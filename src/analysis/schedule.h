/* Sharing the cores, and the processes of a team, among the trials. */
#ifndef LW_ANALYSIS_SCHEDULE_H
#define LW_ANALYSIS_SCHEDULE_H

#include "analysis/checkpoint.h"
#include "analysis/trial.h"

typedef struct {
    lw_trial *trials; /* layer by layer, all with one solver and as many rows */
    int64_t count;
    double fitting; /* how many trials the memory holds at once */
    const char *stage;
    lw_checkpoint *checkpoint;
} lw_trial_list;

/* Runs this process's trials or restores them, and gathers those of the others. */
lw_status lw_schedule_run(const lw_trial_list *schedule, lw_error *err);

#endif
