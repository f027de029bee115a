#include "cli/models.h"
#include "io/write/write.h"
#include "model/use.h"

static const lw_setting flags[] = {
    CLI_INPUTS_FLAG,
    {"labels", LW_SET_STRING, .argument = "ARRAY",
     .help = "labels that stand in the same file, and are not inputs"},
    {"out", LW_SET_STRING, .argument = "FILE", .help = "the layers: .npz or .safetensors"},
    {0},
};

static lw_status encode(cli_call *call, lw_result **result, lw_error *err) {
    const char *out;
    LW_TRY(cli_require(call, "out", &out, err));
    LW_TRY(lw_write_check(out, 1, err));
    LW_TRY(cli_open_model(call, LW_ENCODE, err));
    return lw_model_encode_to(call->model, call->inputs, out, call->options, result, err);
}

const cli_command cli_encode = {
    .name = "encode",
    .summary = "Write a model's layers for some inputs, ready for analyze",
    .operands = "MODEL --inputs ARRAY --out LAYERS.npz",
    .example = "layerwise encode mlp.safetensors --inputs test.npy --out layers.npz",
    .least = 1,
    .most = 1,
    .rank = 51,
    .flags = flags,
    .settings = cli_verb_tables[LW_ENCODE],
    .reads_arrays = true,
    .run = encode,
};
