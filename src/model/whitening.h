/* The input stage of patches that may then be whitened. The whitening is symmetric (ZCA), so that
 * the features, and the filters over them, are still pictures. */
#ifndef LW_MODEL_WHITENING_H
#define LW_MODEL_WHITENING_H

#include "model/kind.h"

extern const lw_input_stage lw_whitening_stage;

/* For a kind with that stage: whether it whitens. */
bool lw_whitens(const lw_model *model);

/* As lw_model_log_jacobian, but through the whitening too. */
lw_status lw_whitening_log_jacobian(const lw_model *model, double *log_jacobian, lw_error *err);

#endif
