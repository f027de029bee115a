/* The situations in which a layer's figures may mislead, each with its remedy. */
#ifndef LW_ANALYSIS_VERDICT_WARNINGS_H
#define LW_ANALYSIS_VERDICT_WARNINGS_H

#include "analysis/rows/plan.h"
#include "analysis/verdict/verdict.h"

/* Adds a sentence to the list `warnings` for each that applies. */
void lw_warnings_add(const lw_row_plan *plan, const lw_verdict *verdict, int64_t layer,
                     json_t *warnings, bool *failed);

#endif
