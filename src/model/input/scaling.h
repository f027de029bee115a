/* Choosing how inputs and targets are scaled, and holding later inputs against that. */
#ifndef LW_MODEL_INPUT_SCALING_H
#define LW_MODEL_INPUT_SCALING_H

#include "model/input/loader.h"

/* Fills a built model's scaling from its training data, or from `init` if that is not NULL. */
lw_status lw_inputs_fit_scale(lw_loader *loader, lw_model *model, const lw_model *init,
                              lw_error *err);

/* Fills the means and sample deviations of numeric targets. With `shared`, all get the root mean
 * square of their deviations. */
lw_status lw_outputs_fit_scale(const lw_labels *labels, bool shared, lw_model *model,
                               lw_error *err);

/* Refuses, adapts or remarks on inputs whose range is unlike that of the training data.
 * Remarks go to the notes of loader->data. */
lw_status lw_inputs_check_scale(lw_loader *loader, lw_error *err);

/* Gives the model another scaling of the loader's rows, for a kind that chooses its own. It may not
 * be LW_SCALE_AUTO or LW_SCALE_UNIT. Fails only for lack of memory. */
lw_status lw_inputs_rescale(const lw_loader *loader, lw_model *model, lw_input_scale scale,
                            lw_error *err);

#endif
