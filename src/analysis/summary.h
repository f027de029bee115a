/* The stage of the result: from the plan, the outcomes and the verdict to JSON. */
#ifndef LW_ANALYSIS_SUMMARY_H
#define LW_ANALYSIS_SUMMARY_H

#include "analysis/verdict/refine.h"

/* `refinement` is NULL unless it was asked for. `entries` gets each layer's object, borrowed. */
void lw_summarise(const lw_row_plan *plan, const lw_verdict *verdict,
                  const lw_refinement *refinement, lw_result *result, json_t **entries);

#endif
