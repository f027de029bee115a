/* The stage of the result: from the plan, the outcomes and the verdict to JSON. */
#ifndef LW_ANALYSIS_SUMMARY_H
#define LW_ANALYSIS_SUMMARY_H

#include "analysis/score/transfer.h"
#include "analysis/verdict/refine.h"

/* The last three are NULL unless they were asked for. */
typedef struct {
    const lw_row_plan *plan;
    const lw_verdict *verdict;
    const char *baseline;
    const lw_refinement *refinement;
    const lw_test_set *test;
} lw_conclusions;

/* `entries` gets each layer's object, borrowed. */
void lw_summarise(const lw_conclusions *all, lw_result *result, json_t **entries);

#endif
