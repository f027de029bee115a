#include "cli/models.h"

static const lw_setting flags[] = {CLI_INPUTS_FLAG, CLI_LABELS_FLAG, {0}};

static lw_status score(cli_call *call, cli_material *material, lw_result **result, lw_error *err) {
    LW_TRY(cli_open_model(call, LW_SCORE, material, err));
    return lw_model_score(material->model, material->inputs, material->labels, call->options,
                          result, err);
}

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    cli_material material = {0};
    lw_status status = score(call, &material, result, err);
    cli_material_free(&material, *result);
    return status;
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
    .settings = {cli_verb_tables[LW_SCORE]},
    .reads_arrays = true,
    .run = run,
};
