#include "cli/outline.h"

#include <stdio.h>
#include <stdlib.h>

static int list_options(const lw_setting *table, const lw_setting **options, int count) {
    for (; table->name && count < CLI_MOST_OPTIONS; table++) {
        if (table->kind == LW_SET_GROUP)
            count = list_options(table->group, options, count);
        else
            options[count++] = table;
    }
    return count;
}

static void visit(cli_outline *outline, cli_outline_writer write, lw_text *out) {
    const cli_command *command = &outline->command;
    const lw_setting *tables[CLI_TABLES + 5] = {0};
    if (!command->subcommand) cli_tables(command, tables);
    for (int i = 0, count = 0; tables[i]; i++)
        count = list_options(tables[i], outline->options, count);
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
