#include "model/boltzmann/family.h"

static const char *const defaults[] = {"batch", "25", "rate", "0.01", "schedule", "constant", NULL};

const lw_model_kind lw_kind_rbm = {
    .name = "rbm",
    .summary = "A restricted Boltzmann machine, with label units if there are labels",
    .example =
        "layerwise train rbm --inputs digits.npy --hidden 500 --binarize sample --out rbm.model",
    .rank = 40,
    .table = lw_rbm_table,
    .defaults = defaults,
    .variant = LW_ONE_RBM,
    LW_BOLTZMANN_KIND,
};
