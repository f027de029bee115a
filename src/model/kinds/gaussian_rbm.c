#include "model/boltzmann/family.h"

static const char *const defaults[] = {"units", "gaussian", "batch", "50", "rate", "0.03", NULL};

const lw_model_kind lw_kind_gaussian_rbm = {
    .name = "gaussian-rbm",
    .summary = "An RBM for real values, with a learned variance for each",
    .example = "layerwise train gaussian-rbm --inputs photos.npy --patch 8 --whiten --out g.model",
    .rank = 50,
    .table = lw_rbm_table,
    .defaults = defaults,
    .inputs = LW_WHITENED_PATCHES,
    .variant = LW_ONE_RBM,
    LW_BOLTZMANN_KIND,
};
