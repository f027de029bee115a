/* Ranzato and Hinton 2010, without their normalisation of the input's length. */
#include "model/energy/family.h"

const lw_model_kind lw_kind_mcrbm = {
    .name = "mcrbm",
    .summary = "The mean and covariance RBM, for real values whose covariance varies",
    .example = "layerwise train mcrbm --inputs photos.npy --patch 8 --whiten --out mcrbm.model",
    .rank = 51,
    .table = lw_gated_table,
    .variant = LW_BINARY_GATES,
    LW_ENERGY_KIND,
};
