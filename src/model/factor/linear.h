/* What PCA and ICA share: components = (x - mean) unmixing', and x is near mean + components
 * mixing. All in float64. */
#ifndef LW_MODEL_FACTOR_LINEAR_H
#define LW_MODEL_FACTOR_LINEAR_H

#include "model/learner.h"

enum { LW_LINEAR_BLOCK = 512 };

/* Settles an unset number of components, and refuses more than the data can have. */
lw_status lw_linear_prepare(const lw_model *model, const lw_training *training, int64_t *hidden,
                            lw_error *err);

/* Refuses a stored number of components that cannot be. */
lw_status lw_linear_check(const lw_model *model, int64_t hidden, lw_error *err);

/* Centres x in place, and fills the components. */
void lw_linear_project(lw_matrix x, lw_matrix mean, lw_matrix unmixing, lw_matrix components);

/* Under --reconstruct, rebuilds a block in x and hands it to the request. */
lw_status lw_linear_reconstruct(const lw_model *model, lw_request *request, lw_matrix components,
                                lw_matrix mean, lw_matrix mixing, lw_matrix x, lw_error *err);

/* Room for the components of a block that is being scored. */
lw_status lw_linear_scratch(lw_request *request, int64_t rows, int64_t hidden,
                            lw_matrix *components, lw_error *err);

#endif
