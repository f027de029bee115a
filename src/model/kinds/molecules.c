/* What holds a model of molecules that is no network; chem/models/stored.c fills and reads it. */
#include "model/kind.h"

const lw_model_kind lw_kind_molecules = {
    .name = "molecules",
    .rank = 1000,
    .precision = LW_FLOAT64,

};
