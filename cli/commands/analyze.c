#include "analysis/settings.h"
#include "cli/command.h"
#include "cli/report.h"

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    const char *name;
    lw_layers *layers;
    lw_array *labels;
    LW_TRY(cli_require(call, "labels", &name, err));
    lw_status status = cli_read(call, call->operands, call->operand_count, &layers, &labels, err);
    if (status == LW_OK) status = lw_analyze(layers, labels, call->options, result, err);
    lw_layers_free(layers);
    lw_array_free(labels);
    return status;
}

static const lw_setting flags[] = {
    {"labels", LW_SET_STRING, .argument = "ARRAY",
     .help = "classes or numeric targets: FILE or FILE:KEY"},
    CLI_REPORT_FLAG,
    {0},
};

const cli_command cli_analyze = {
    .name = "analyze",
    .summary = "Measure each layer's noise and dimension for a task, and name the best layer",
    .operands = "LAYERS... --labels ARRAY",
    .example = "layerwise analyze activations.npz --labels labels.npy",
    .least = 1,
    .most = CLI_MANY,
    .rank = 20,
    .flags = flags,
    .settings = {lw_analysis_table},
    .reads_arrays = true,
    .run = run,
};
