/* The stage of the score: how well kernel ridge regression predicts labels that it has not seen. */
#ifndef LW_ANALYSIS_SCORE_SCORE_H
#define LW_ANALYSIS_SCORE_SCORE_H

#include "analysis/method.h"
#include "kernel/landmarks.h"

enum { LW_STREAMED_FOLDS = 5 };

/* Whether each numeric target gets a penalty of its own, as the voxels of an encoding model must.
 */
bool lw_score_is_per_target(const lw_labels *labels);

/* Both fill in an outcome's score, influence, and the targets' scores and penalties.
 *
 * The first holds out each group, exactly, for all parts with one factorisation. With `overwrite`,
 * that may take the place of the distances. The second holds out LW_STREAMED_FOLDS folds of whole
 * groups. */
lw_status lw_score_exact(const lw_trial_part *parts, int64_t count, const lw_sample *sample,
                         const lw_distances *distances, bool overwrite, lw_error *err);
lw_status lw_score_streamed(const lw_trial_part *part, lw_landmarks *landmarks, lw_error *err);

/* What the score's kernel divides by: the median distance, or without a width the total variance.
 */
lw_status lw_score_width(const lw_landmarks *landmarks, double *width, lw_error *err);

#endif
