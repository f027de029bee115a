/* --help, written from the tables that also parse the options. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"

enum { INDENT = 28 };

/* The first table that has a setting of this name is the one that counts. */
static bool is_shadowed(const lw_setting *const *tables, const lw_setting *setting) {
    while (!lw_settings_find(*tables, setting->name)) tables++;
    return lw_settings_find(*tables, setting->name) != setting;
}

static void print_table(const lw_setting *const *tables, const lw_setting *table) {
    for (; table->name; table++) {
        if (table->kind == LW_SET_GROUP) {
            print_table(tables, table->group);
            continue;
        }
        if (is_shadowed(tables, table)) continue;
        int width = printf("  --%s%s%s", table->name, table->argument ? " " : "",
                           table->argument ? table->argument : "");
        if (width > INDENT - 2) width = printf("\n") - 1;
        printf("%*s%s", INDENT - width, "", table->help);
        if (table->fallback) printf(" (default: %s)", table->fallback);
        printf("\n");
    }
}

static void print_example(const char *lines) {
    printf("\nExample:\n");
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        printf("  %.*s\n", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void cli_print_help(const cli_call *call) {
    const cli_command *command = &call->command;
    const char *gap = *call->title ? " " : "";
    printf("Usage: layerwise%s%s %s\n\n%s\n\n", gap, call->title, command->operands,
           command->summary ? command->summary
                            : "Shows how much noise each layer of a network leaves in a task, and "
                              "how many dimensions\nthe task needs there.");
    if (command->subcommand) {
        cli_command listed;
        for (int i = 0; command->subcommand(i, &listed); i++)
            printf("  %-15s %s\n", listed.name, listed.summary);
        printf("\nFor the options of one: layerwise%s%s NAME --help\n", gap, call->title);
    } else {
        const lw_setting *tables[CLI_TABLES + 5];
        cli_tables(command, tables);
        printf("Options:\n");
        for (int i = 0; tables[i]; i++) print_table(tables, tables[i]);
    }
    print_example(command->example ? command->example
                                   : "layerwise analyze activations.npz --labels labels.npy");
}
