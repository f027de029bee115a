/* Choosing how inputs and targets are scaled, and holding later inputs against that. */
#ifndef LW_MODEL_INPUT_SCALING_H
#define LW_MODEL_INPUT_SCALING_H

#include "model/input/loader.h"

/* Fills a built model's scaling from its training data, or from `init` if that is not NULL. */
lw_status lw_inputs_fit_scale(lw_loader *loader, lw_model *model, const lw_model *init,
                              lw_error *err);

/* With `shared`, all targets get the root mean square of their deviations. */
void lw_outputs_fit_scale(const lw_labels *labels, bool shared, lw_model *model);

/* Refuses, adapts or remarks on inputs whose range is unlike that of the training data. */
lw_status lw_inputs_check_scale(lw_loader *loader, lw_error *err);

/* The last part of lw_scale_inputs. */
void lw_inputs_binarize(const lw_model *model, const int64_t *rows, int64_t first, uint64_t draw,
                        lw_matrix features);

#endif
