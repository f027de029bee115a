/* For kinds that can rebuild their inputs from their layers. Where request->rebuilt has data, such
 * a kind's `encode` fills it with scaled features and leaves its inputs as they are; --reconstruct
 * and the score "rmse" follow from that. */
#ifndef LW_MODEL_RECONSTRUCTION_H
#define LW_MODEL_RECONSTRUCTION_H

#include "model/kind.h"

/* The option --reconstruct, and the kind's entry for it in `verbs`. */
extern const lw_setting lw_reconstruction_table[];

#define LW_RECONSTRUCTS [LW_ENCODE] = {lw_reconstruction_table, sizeof(bool)}

/* The hook `score`: sets "rmse", in the user's units. */
lw_status lw_score_reconstruction(const lw_model *model, lw_request *request, lw_error *err);

/* For a score with more figures: returns that error in `*rmse`, and shows `visit`, which may be
 * NULL, each block's first layer and its scaled residuals. */
typedef void lw_residual_visit(const lw_model *model, lw_matrix code, lw_matrix residuals,
                               void *sums);
lw_status lw_visit_residuals(const lw_model *model, lw_request *request, lw_residual_visit *visit,
                             void *sums, double *rmse, lw_error *err);

#endif
