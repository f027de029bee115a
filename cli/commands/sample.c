#include "cli/models.h"

static const lw_setting flags[] = {
    {"out", LW_SET_STRING, .argument = "FILE", .help = "a .png sheet, or an array such as .npy"},
    {0},
};

static lw_status sample(cli_call *call, lw_result **result, lw_error *err) {
    const char *out;
    LW_TRY(cli_require(call, "out", &out, err));
    LW_TRY(cli_check_pictures(out, err));
    LW_TRY(cli_open_model(call, LW_SAMPLE, err));
    LW_TRY(lw_model_sample(call->model, call->options, result, err));
    return cli_write_pictures(out, *result, "samples", LW_GRID_SAMPLES, err);
}

const cli_command cli_sample = {
    .name = "sample",
    .summary = "Draw samples from a generative model",
    .operands = "MODEL --count N --out FILE.png|FILE.npy",
    .example = "layerwise sample rbm.safetensors --count 100 --out digits.png",
    .least = 1,
    .most = 1,
    .rank = 54,
    .flags = flags,
    .settings = cli_verb_tables[LW_SAMPLE],
    .reads_arrays = true,
    .run = sample,
};
