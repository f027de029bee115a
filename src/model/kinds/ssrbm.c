/* Courville, Bergstra and Bengio 2011, with a mean for each slab. */
#include "model/energy/family.h"

const lw_model_kind lw_kind_ssrbm = {
    .name = "ssrbm",
    .summary = "The spike and slab RBM, for real values; also convolutional",
    .example = "layerwise train ssrbm --inputs photos.npy --patch 8 --whiten --out ssrbm.model",
    .rank = 53,
    .table = lw_energy_table,
    .variant = LW_SPIKE_GATES,
    LW_ENERGY_KIND,
};
