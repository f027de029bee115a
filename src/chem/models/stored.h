/* A model of molecules inside a model file: the network's, or one of the kind "molecules" that has
 * no tensors of its own. A kernel model keeps its training geometries, which are far smaller than
 * their descriptors. */
#ifndef LW_CHEM_MODELS_STORED_H
#define LW_CHEM_MODELS_STORED_H

#include "chem/models/predictor.h"

/* Takes the network out of `fitted`. Free `*stored` also on failure. */
lw_status lw_chem_pack(lw_molecule_model *fitted, lw_model **stored, lw_error *err);

/* Takes over `stored`, also on failure. Fails with LW_ERR_FORMAT where a part is missing or has the
 * wrong shape, and with LW_ERR_DATA for a model that is not of molecules. */
lw_status lw_chem_unpack(lw_model *stored, lw_molecule_model **model, lw_error *err);

#endif
