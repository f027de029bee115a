#include "cli/models.h"

static const lw_setting flags[] = {
    {"filters", LW_SET_STRING, .argument = "FILE",
     .help = "write a layer's filters: a .png sheet, or an array such as .npy"},
    {0},
};

static lw_status inspect(cli_call *call, lw_result **result, lw_error *err) {
    const char *out = cli_flag(call, "filters");
    if (out) LW_TRY(cli_check_pictures(out, err));
    LW_TRY(cli_open_model(call, LW_INSPECT, err));
    LW_TRY(lw_model_inspect(call->model, call->options, result, err));
    return out ? cli_write_pictures(out, *result, "filters", LW_GRID_FILTERS, err) : LW_OK;
}

const cli_command cli_inspect = {
    .name = "inspect",
    .summary = "Describe a stored model, and draw its filters",
    .operands = "MODEL [--filters FILE.png]",
    .example = "layerwise inspect mlp.safetensors --filters filters.png",
    .least = 1,
    .most = 1,
    .rank = 55,
    .flags = flags,
    .settings = cli_verb_tables[LW_INSPECT],
    .run = inspect,
};
