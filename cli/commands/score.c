#include "cli/models.h"
#include "io/write/write.h"

static const lw_setting flags[] = {
    CLI_INPUTS_FLAG,
    CLI_LABELS_FLAG,
    {"out", LW_SET_STRING, .argument = "FILE",
     .help = "write each row's figures, such as its likelihood: .csv or .npz"},
    {0},
};

static lw_status score(cli_call *call, lw_result **result, lw_error *err) {
    const char *out = cli_flag(call, "out");
    if (out) LW_TRY(lw_write_check(out, 2, err));
    LW_TRY(cli_open_model(call, LW_SCORE, err));
    LW_TRY(lw_model_score(call->model, call->inputs, call->labels, call->options, result, err));
    if (!out) return LW_OK;
    if ((*result)->arrays->count == 0)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "this score has no figure for each row; 'predict --out' writes predictions");
    return cli_write_arrays(out, *result, err);
}

const cli_command cli_score = {
    .name = "score",
    .summary = "Give a model's error or likelihood on some data",
    .operands = "MODEL --inputs ARRAY [--labels ARRAY]",
    .example = "layerwise score mlp.safetensors --inputs test.npy --labels test-labels.npy",
    .least = 1,
    .most = 1,
    .rank = 53,
    .flags = flags,
    .settings = cli_verb_tables[LW_SCORE],
    .reads_arrays = true,
    .run = score,
};
