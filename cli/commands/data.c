#include "cli/command.h"
#include "experiments/data/fetch.h"

static lw_status fetch(cli_call *call, lw_result **result, lw_error *err) {
    return lw_data_fetch(call->operands, call->operand_count, call->options, result, err);
}

static lw_status list(cli_call *call, lw_result **result, lw_error *err) {
    return lw_data_list(call->options, result, err);
}

static const cli_command commands[] = {
    {.name = "fetch",
     .summary = "Download data sets from their publishers, and check them",
     .operands = "NAME...|all",
     .example = "layerwise data fetch mnist qm7",
     .least = 1,
     .most = CLI_MANY,
     .settings = lw_fetch_table,
     .run = fetch},
    {.name = "list",
     .summary = "Name the data sets, and tell which are here",
     .operands = "[--data DIR]",
     .example = "layerwise data list",
     .rank = 1,
     .settings = lw_data_list_table,
     .run = list},
};

static bool describe(int index, cli_command *command) {
    if (index >= LW_COUNT(commands)) return false;
    *command = commands[index];
    return true;
}

const cli_command cli_data = {
    .name = "data",
    .summary = "Get the public data sets of the papers' experiments",
    .operands = "fetch|list ...",
    .example = "layerwise data fetch mnist",
    .rank = 91,
    .subcommand = describe,
};
