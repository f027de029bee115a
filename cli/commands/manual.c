/* The manual page, in roff, from the tables that also parse the options. */
#include <string.h>

#include "base/job.h"
#include "cli/outline.h"

static const char opening[] =
    ".TH LAYERWISE 1 \"\" \"layerwise " LW_VERSION "\" \"User Commands\"\n"
    ".ad l\n.nh\n"
    ".SH NAME\n"
    "layerwise \\- show what each layer of a deep network does to a task\n"
    ".SH SYNOPSIS\n"
    ".B layerwise\n"
    ".I COMMAND\n"
    "[\\fIOPTION\\fR]... [\\fIOPERAND\\fR]...\n"
    ".SH DESCRIPTION\n"
    "Reads the activations of any model, or trains its own, and measures how much noise each\n"
    "layer leaves in a task and how many dimensions the task needs there.\n"
    ".PP\n"
    "An ARRAY is named FILE, or FILE:KEY for one entry or column of a file. Its first axis is\n"
    "samples, and the others are flattened. LAYERS are files or folders, with a layer for each\n"
    "array in them.\n"
    ".SH OPTIONS\n"
    "Every command takes these.\n";

static const char closing[] = ".SH EXIT STATUS\n"
                              "0 when done, 1 for bad data or a failed run, 2 for bad usage.\n";

/* Writes `text` so that roff takes none of it for a request. */
static void write_plain(const char *text, lw_text *out) {
    for (const char *at = text; at && *at;) {
        if (at == text || at[-1] == '\n') lw_text_format(out, "\\&");
        const char *special = *at == '\\' ? "\\e" : *at == '-' ? "\\-" : *at == '\'' ? "\\(aq" : "";
        lw_text_append(out, *special ? special : at, *special ? (int64_t)strlen(special) : 1);
        at++;
    }
}

static void write_between(const char *before, const char *text, const char *after, lw_text *out) {
    lw_text_format(out, "%s", before);
    write_plain(text, out);
    lw_text_format(out, "%s", after);
}

static void write_option(const lw_setting *option, lw_text *out) {
    write_between(".TP\n\\fB\\-\\-", option->name, "\\fR", out);
    if (option->argument) write_between(" \\fI", option->argument, "\\fR", out);
    write_between("\n", cli_option_help(option).text, "\n", out);
}

static bool is_common(const lw_setting *option) {
    return lw_settings_find(lw_job_table, option->name) ||
           lw_settings_find(cli_common_flags, option->name);
}

static void write_command(const cli_outline *outline, lw_text *out) {
    const cli_command *command = &outline->command;
    if (!*outline->title) return;
    write_between(".SS layerwise ", outline->title, " ", out);
    write_between("", command->operands, "\n", out);
    write_between("", command->summary, ".\n", out);
    for (const lw_setting *option = outline->options; option->name; option++)
        if (!is_common(option)) write_option(option, out);
    if (command->example) write_between(".PP\n.EX\n", command->example, "\n.EE\n", out);
}

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    (void)call;
    lw_text page = {0};
    lw_text_format(&page, "%s", opening);
    for (const lw_setting *option = lw_job_table; option->name; option++)
        write_option(option, &page);
    for (const lw_setting *option = cli_common_flags; option->name; option++)
        write_option(option, &page);
    lw_text_format(&page, ".SH COMMANDS\n");
    cli_outline_all(write_command, &page);
    lw_text_format(&page, "%s", closing);
    return cli_document(&page, result, err);
}

const cli_command cli_manual = {
    .name = "manual",
    .summary = "Print the manual page",
    .operands = "",
    .example = "layerwise manual | man -l -",
    .rank = 900,
    .run = run,
};
