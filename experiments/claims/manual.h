/* The manual's page of claims, in Markdown. */
#ifndef LW_EXPERIMENTS_CLAIMS_MANUAL_H
#define LW_EXPERIMENTS_CLAIMS_MANUAL_H

#include "base/text.h"
#include "experiments/claims/measurements.h"

/* Appends the page, with every claim of `experiments` (which ends with NULL), and counts their
 * verdicts. A claim that has three seeds at both sizes is counted at the full one. */
void lw_claims_page(const lw_experiment *const *experiments, const lw_measurements *all,
                    lw_text *out, int64_t counts[LW_VERDICTS]);

/* What the experiment's control is, as a sentence. */
const char *lw_control_text(const lw_experiment *experiment);

#endif
