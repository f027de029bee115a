/* The thesis's network for molecules (A.2.3): a perceptron on binarised descriptors. */
#ifndef LW_CHEM_MODELS_NETWORK_H
#define LW_CHEM_MODELS_NETWORK_H

#include "chem/models/predictor.h"

/* `targets` are those of the lesson's molecules less the baseline, and are overwritten. `pool` is
 * for the work alone. */
lw_status lw_chem_network_fit(lw_molecule_model *model, const lw_chem_lesson *lesson,
                              lw_matrix targets, lw_job *job, lw_pool *pool, lw_error *err);

/* The network's inputs for rows of descriptors, as an array over memory in `pool`. */
lw_status lw_chem_network_inputs(const lw_molecule_model *model, lw_matrix descriptors,
                                 lw_pool *pool, lw_array **inputs, lw_error *err);

/* Fills a row of `out` for each row of descriptors. */
lw_status lw_chem_network_apply(const lw_molecule_model *model, lw_matrix descriptors,
                                lw_pool *pool, lw_matrix out, lw_error *err);

#endif
