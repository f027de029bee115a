/* One task on its way through the stages. Only this and analyze.c see them all. */
#ifndef LW_ANALYSIS_TASK_H
#define LW_ANALYSIS_TASK_H

#include "analysis/score/transfer.h"
#include "analysis/settings.h"
#include "analysis/verdict/verdict.h"

typedef struct {
    lw_analysis_settings settings; /* a copy, in which the defaults are resolved */
    lw_dataset data;
    lw_test_set test; /* has no rows unless there is one */
    lw_row_plan plan;
    lw_analysis_method method;
    double fitting; /* how many of its trials the memory holds at once */
    lw_outcomes outcomes;
    lw_verdict verdict;
    lw_pool pool;
} lw_task_run;

typedef struct {
    const lw_layers *layers;
    const lw_array *labels;
} lw_labelled_layers;

/* Checks the input and draws the rows; `task` has its settings, and the rest zero. `test` may hold
 * NULL. Free the task also on failure. */
lw_status lw_task_plan(lw_task_run *task, lw_labelled_layers training, lw_labelled_layers test,
                       lw_job *job, lw_error *err);

/* Once the verdict stands: the test set, the refinement, the result, and the measures of the whole
 * run. With `brief`, only the result. */
lw_status lw_task_conclude(lw_task_run *task, bool brief, lw_result **result, lw_error *err);

void lw_task_free(lw_task_run *task);

#endif
