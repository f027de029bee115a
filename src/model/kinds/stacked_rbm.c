#include "model/boltzmann/family.h"

static const char *const defaults[] = {"batch", "25", "rate", "0.01", "schedule", "constant", NULL};

const lw_model_kind lw_kind_stacked_rbm = {
    .name = "stacked-rbm",
    .summary = "A stack of RBMs, which is also a deep belief network",
    .example =
        "layerwise train stacked-rbm --inputs digits.npy --hidden 400,200,100 --out stack.model",
    .rank = 41,
    .table = lw_stacked_rbm_table,
    .defaults = defaults,
    .variant = LW_STACK_OF_RBMS,
    LW_BOLTZMANN_KIND,
};
