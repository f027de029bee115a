/* What an analysis needs in memory, and so which solver it gets. */
#ifndef LW_ANALYSIS_BUDGET_H
#define LW_ANALYSIS_BUDGET_H

#include "analysis/method.h"
#include "analysis/rows/plan.h"

/* Sets the method's solver and team, and whether the plan's labels stay implicit; or refuses a job
 * that cannot fit. `*fitting` is how many trials the memory holds at once. `tests` says
 * that there is a test set. */
lw_status lw_budget_choose(const lw_solver_settings *settings, bool tests, lw_row_plan *plan,
                           lw_analysis_method *method, double *fitting, lw_error *err);

#endif
