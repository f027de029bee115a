#include "cli/outline.h"

#include <stdio.h>
#include <stdlib.h>

static void visit(cli_outline *outline, cli_outline_writer write, lw_text *out) {
    const cli_command *command = &outline->command;
    if (!command->subcommand) cli_options(command, outline->options);
    write(outline, out);
    for (int i = 0; command->subcommand; i++) {
        cli_outline below = {0};
        if (!command->subcommand(i, &below.command)) break;
        snprintf(below.title, sizeof below.title, "%.31s%s%.31s", outline->title,
                 *outline->title ? " " : "", below.command.name);
        visit(&below, write, out);
    }
}

void cli_outline_all(cli_outline_writer write, lw_text *out) {
    visit(&(cli_outline){.command.subcommand = cli_command_at}, write, out);
}

lw_status cli_document(lw_text *text, lw_result **result, lw_error *err) {
    lw_status status =
        text->failed ? lw_fail_memory(err) : lw_result_create("document", NULL, result, err);
    if (status == LW_OK) lw_result_set(*result, "text", lw_json_string(text->data));
    free(text->data);
    return status;
}
