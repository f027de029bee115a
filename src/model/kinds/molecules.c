/* What holds a model of molecules that is no network; chem/models/stored.c fills and reads it. */
#include "model/kind.h"

static lw_status build(lw_model *model, lw_error *err) {
    (void)model, (void)err;
    return LW_OK;
}

const lw_model_kind lw_kind_molecules = {
    .name = "molecules",
    .rank = 1000,
    .precision = LW_FLOAT64,
    .table = (const lw_setting[]){{0}},
    .build = build,
};
