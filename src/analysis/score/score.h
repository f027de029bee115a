/* The stage of the score: how well kernel ridge regression predicts labels that it has not seen. */
#ifndef LW_ANALYSIS_SCORE_SCORE_H
#define LW_ANALYSIS_SCORE_SCORE_H

#include "analysis/method.h"
#include "analysis/outcome.h"
#include "analysis/rows/labelled.h"
#include "kernel/landmarks.h"

enum { LW_STREAMED_FOLDS = 5 };

/* Both fill in the outcome's score, influence and target scores.
 *
 * The first holds out each group, exactly. With `overwrite`, the kernel takes the place of the
 * distances. The second holds out LW_STREAMED_FOLDS folds of whole groups. */
lw_status lw_score_exact(const lw_analysis_method *method, const lw_repeat *repeat,
                         const lw_sample *sample, const lw_distances *distances, bool overwrite,
                         lw_outcome *outcome, lw_error *err);
lw_status lw_score_streamed(const lw_analysis_method *method, const lw_repeat *repeat,
                            lw_landmarks *landmarks, lw_outcome *outcome, lw_error *err);

#endif
