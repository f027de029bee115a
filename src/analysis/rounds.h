/* Running the trials of the tasks, round by round, until their verdicts stand. */
#ifndef LW_ANALYSIS_ROUNDS_H
#define LW_ANALYSIS_ROUNDS_H

#include "analysis/checkpoint.h"
#include "analysis/task.h"

/* Tasks that draw the same rows run together, and share each factorisation. */
lw_status lw_rounds_run(lw_task_run *tasks, int64_t count, lw_checkpoint *checkpoint,
                        lw_error *err);

#endif
