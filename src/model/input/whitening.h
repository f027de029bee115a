/* Symmetric (ZCA) whitening of a model's patches, by model->whitening: with the covariance U L U',
 * the matrix is U (L + floor mean(L))^(-1/2) U'. The features, and the filters over them, so remain
 * pictures. Without --whiten, each function leaves the patches as they are. */
#ifndef LW_MODEL_INPUT_WHITENING_H
#define LW_MODEL_INPUT_WHITENING_H

#include "data/cells.h"
#include "model/model.h"

/* Declares the tensors. Refuses more than 4096 features. */
lw_status lw_whitening_build(lw_model *model, lw_error *err);

/* Fills them from the first `samples` patches of an array. */
lw_status lw_whitening_fit(lw_model *model, const lw_cells *cells, int64_t samples, lw_job *job,
                           lw_error *err);

/* As lw_patches_read, and then whitened. */
void lw_whitening_read(const lw_model *model, const lw_cells *cells, const int64_t *samples,
                       int64_t first, lw_matrix out);

/* Turns whitened rows back into patches, in place. */
lw_status lw_whitening_undo(const lw_model *model, lw_matrix rows, lw_error *err);

#endif
