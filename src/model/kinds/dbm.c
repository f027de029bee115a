#include "model/boltzmann/family.h"

static const char *const defaults[] = {"batch",    "25",       "rate", "0.005",
                                       "schedule", "constant", NULL};

const lw_model_kind lw_kind_dbm = {
    .name = "dbm",
    .summary = "A deep Boltzmann machine, trained jointly or from a stack",
    .example = "layerwise train dbm --inputs digits.npy --hidden 400,100 --binarize sample --out "
               "dbm.model",
    .rank = 42,
    .table = lw_dbm_table,
    .defaults = defaults,
    .variant = LW_ONE_DBM,
    LW_BOLTZMANN_KIND,
};
