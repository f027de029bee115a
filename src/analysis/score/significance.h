/* Whether held-out predictions agree with the labels more than unrelated ones would. */
#ifndef LW_ANALYSIS_SCORE_SIGNIFICANCE_H
#define LW_ANALYSIS_SCORE_SIGNIFICANCE_H

#include "analysis/score/metrics.h"

/* Returns a one-sided p-value, not yet adjusted for the number of layers. The predictions have been
 * evaluated; `groups` were held out, and `blocks` are independent within those. Fails only through
 * the pool. */
double lw_significance(const lw_predictions *predictions, const lw_partition *groups,
                       const lw_partition *blocks, lw_pool *pool);

#endif
