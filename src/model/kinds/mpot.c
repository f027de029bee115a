/* Ranzato, Mnih and Hinton 2010. */
#include "model/energy/family.h"

const lw_model_kind lw_kind_mpot = {
    .name = "mpot",
    .summary = "The mean product of Student's t, for real values with heavy tails",
    .example = "layerwise train mpot --inputs photos.npy --patch 8 --whiten --out mpot.model",
    .rank = 52,
    .table = lw_gated_table,
    .variant = LW_GAMMA_GATES,
    LW_ENERGY_KIND,
};
