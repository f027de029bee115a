/* What PCA and ICA share: components = (x - mean) unmixing', and x is near mean + components
 * mixing. All in float64. The functions serve a kind whose struct begins with an lw_linear. */
#ifndef LW_MODEL_FACTOR_LINEAR_H
#define LW_MODEL_FACTOR_LINEAR_H

#include "model/input/principal.h"
#include "model/reconstruction.h"

typedef struct {
    int64_t hidden;
    lw_matrix mean, unmixing, mixing; /* the two matrices are components by features */
} lw_linear;

/* The scaled features of a loader, which must outlive the source. */
lw_row_source lw_loader_source(const lw_loader *loader);

/* Declares the mean, the layer and the two matrices under these names. Without `mixing`, one matrix
 * serves as both. Refuses a stored number of components that cannot be. */
lw_status lw_linear_build(lw_model *model, const char *unmixing, const char *mixing, lw_error *err);

/* Hooks. The first resolves an unset number of components, and refuses more than the data can have.
 */
lw_status lw_linear_prepare(lw_model *model, lw_training *training, lw_error *err);
lw_status lw_linear_encode(const lw_model *model, lw_request *request, lw_matrix inputs,
                           const lw_matrix *layers, lw_error *err);

#endif
