#include "experiments/reproduce.h"

#include "cli/command.h"

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    return lw_reproduce(call->operands, call->operand_count, call->options, result, err);
}

const cli_command cli_reproduce = {
    .name = "reproduce",
    .summary = "Run the papers' experiments, and tell whether their claims hold",
    .operands = "NAME...|CHAPTER|all|list|gather [DIR...]",
    .example = "layerwise reproduce list\nlayerwise reproduce 3.3 --out results\n"
               "layerwise reproduce gather results more-results --page claims.md",
    .least = 1,
    .most = CLI_MANY,
    .rank = 90,
    .settings = lw_reproduce_table,
    .run = run,
};
