/* The thesis's network for molecules (A.2.3): a perceptron on binarised descriptors. */
#ifndef LW_CHEM_MODELS_NETWORK_H
#define LW_CHEM_MODELS_NETWORK_H

#include "chem/models/model.h"

/* Sets the model's `network`, codes and `deviations`. `targets` are those of the training molecules
 * less the baseline, and are overwritten. `pool` is for the work alone. */
lw_status lw_chem_network_fit(lw_molecule_model *model, const lw_chem_training *training,
                              lw_matrix targets, lw_job *job, lw_pool *pool, lw_error *err);

/* The network's inputs for rows of descriptors, as an array over memory in `pool`. Free the
 * array with lw_array_free. */
lw_status lw_chem_network_inputs(const lw_molecule_model *model, lw_matrix descriptors,
                                 lw_pool *pool, lw_array **inputs, lw_error *err);

/* Fills a row of `out` (float64) for each row of descriptors, without the baseline. `pool` is for
 * the work alone. */
lw_status lw_chem_network_apply(const lw_molecule_model *model, lw_matrix descriptors,
                                lw_pool *pool, lw_matrix out, lw_error *err);

#endif
