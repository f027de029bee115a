/* --help, written from the tables that also parse the options. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"

enum { INDENT = 28 };

/* A kind of model may set a default for an option whose help describes another one. */
lw_phrase cli_option_help(const lw_setting *option) {
    lw_phrase help;
    const char *described = strstr(option->help, " (default:");
    int length = (int)(described ? (size_t)(described - option->help) : strlen(option->help));
    if (option->fallback)
        snprintf(help.text, sizeof help.text, "%.*s (default: %s)", length, option->help,
                 option->fallback);
    else
        snprintf(help.text, sizeof help.text, "%s", option->help);
    return help;
}

static void print_option(const lw_setting *option) {
    int width = printf("  --%s%s%s", option->name, option->argument ? " " : "",
                       option->argument ? option->argument : "");
    if (width > INDENT - 2) width = printf("\n") - 1;
    printf("%*s%s\n", INDENT - width, "", cli_option_help(option).text);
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
        lw_setting options[CLI_MOST_OPTIONS];
        cli_options(command, options);
        printf("Options:\n");
        for (const lw_setting *option = options; option->name; option++) print_option(option);
    }
    print_example(command->example ? command->example
                                   : "layerwise analyze activations.npz --labels labels.npy");
}
