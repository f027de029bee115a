#include "cli/command.h"
#include "compare/settings.h"

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    bool between = cli_flag(call, "with");
    int first = between ? call->undivided : call->operand_count,
        second = call->operand_count - first;
    if (between && (first == 0 || second == 0))
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "expected: layerwise compare LAYERS... --with LAYERS...");
    lw_layers *layers, *with = NULL;
    lw_status status = cli_read(call, call->operands, first, &layers, NULL, err);
    if (status == LW_OK && between)
        status = cli_read(call, call->operands + first, second, &with, NULL, err);
    if (status == LW_OK) status = lw_compare(layers, with, call->options, result, err);
    lw_layers_free(layers);
    lw_layers_free(with);
    return status;
}

static const lw_setting flags[] = {
    {"with", LW_SET_SWITCH, .argument = "LAYERS...",
     .help = "compare with these layers, instead of with each other"},
    CLI_REPORT_FLAG,
    {0},
};

const cli_command cli_compare = {
    .name = "compare",
    .summary = "Measure how alike layers are, within one model, between two, or to a brain",
    .operands = "LAYERS... [--with LAYERS...]",
    .example = "layerwise compare activations.npz\n"
               "layerwise compare network.npz --with v1.npy it.npy --report compare.html\n"
               "layerwise compare network.npz --with subjects-rdms.npy --distance correlation",
    .least = 1,
    .most = CLI_MANY,
    .rank = 21,
    .flags = flags,
    .settings = lw_compare_table,
    .reads_arrays = true,
    .run = run,
};
