/* Deciding between the two best layers by a linear probe on standardised features: a
 * cross-validated logistic one for classes, and otherwise, or without features, ridge regression.
 */
#ifndef LW_ANALYSIS_VERDICT_REFINE_H
#define LW_ANALYSIS_VERDICT_REFINE_H

#include "analysis/rows/plan.h"
#include "analysis/verdict/verdict.h"

typedef struct {
    const char *probe; /* NULL if fewer than two layers have signal */
    int64_t samples;
    int64_t layers[2]; /* in the order before */
    double errors[2];
} lw_refinement;

/* Probes up to `samples` rows, and changes the verdict's best layer and its ties accordingly. */
lw_status lw_refine(lw_row_plan *plan, int64_t samples, lw_verdict *verdict,
                    lw_refinement *refinement, lw_error *err);

#endif
