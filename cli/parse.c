/* From the words of a command line to a cli_call. */
#include <popt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"
#include "io/read.h"

#define ENTRY(name) extern const cli_command cli_##name;
#include "commands.inc"
#undef ENTRY

const lw_setting cli_common_flags[] = {
    {"json", LW_SET_SWITCH, .help = "print one JSON object, and nothing else"},
    {"quiet", LW_SET_SWITCH, .help = "show no progress"},
    {"help", LW_SET_SWITCH, .help = "show this help"},
    {0},
};

static int compare_ranks(const void *a, const void *b) {
    return (*(const cli_command *const *)a)->rank - (*(const cli_command *const *)b)->rank;
}

bool cli_command_at(int index, cli_command *command) {
    const cli_command *commands[] = {
#define ENTRY(name) &cli_##name,
#include "commands.inc"
#undef ENTRY
    };
    if (index >= LW_COUNT(commands)) return false;
    qsort(commands, LW_COUNT(commands), sizeof *commands, compare_ranks);
    *command = *commands[index];
    return true;
}

static bool is_listed(const char *name, const lw_setting *options, int count) {
    for (int i = 0; i < count; i++)
        if (strcmp(options[i].name, name) == 0) return true;
    return false;
}

/* A command's own flag hides a setting of the same name. */
static int list_options(const lw_setting *table, lw_setting *options, int count) {
    for (; table && table->name && count < CLI_MOST_OPTIONS - 1; table++) {
        if (table->kind == LW_SET_GROUP)
            count = list_options(table->group, options, count);
        else if (!is_listed(table->name, options, count))
            options[count++] = *table;
    }
    return count;
}

void cli_options(const cli_command *command, lw_setting options[CLI_MOST_OPTIONS]) {
    const lw_setting *tables[] = {command->flags, command->settings,
                                  command->reads_arrays ? lw_read_table : NULL, lw_job_table,
                                  cli_common_flags};
    int count = 0;
    for (int i = 0; i < LW_COUNT(tables); i++) count = list_options(tables[i], options, count);
    options[count] = (lw_setting){0};
}

static lw_status descend(const char *word, cli_call *call, lw_error *err) {
    cli_command candidate, nearest = {0};
    int least = 3;
    for (int i = 0; call->command.subcommand(i, &candidate); i++) {
        int distance = lw_edit_distance(candidate.name, word);
        if (distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    if (!nearest.name) return lw_fail(err, LW_ERR_ARGUMENT, "unknown command '%s'", word);
    if (least > 0)
        return lw_fail(err, LW_ERR_ARGUMENT, "unknown command '%s'; did you mean '%s'?", word,
                       nearest.name);
    size_t used = strlen(call->title);
    snprintf(call->title + used, sizeof call->title - used, "%s%s", used ? " " : "", nearest.name);
    call->command = nearest;
    return LW_OK;
}

static void tell_popt(const lw_setting *table, struct poptOption *options) {
    for (int i = 0; table[i].name; i++)
        options[i] = (struct poptOption){
            .longName = table[i].name,
            .shortName = strcmp(table[i].name, "help") == 0 ? 'h' : '\0',
            .argInfo = table[i].kind == LW_SET_SWITCH ? POPT_ARG_NONE : POPT_ARG_STRING,
            .val = i + 1};
}

/* A second file must not silently take the place of the first. */
static lw_status remember(cli_call *call, const char *name, const char *value, lw_error *err) {
    for (int k = 0; k < CLI_REPEATABLE; k++) {
        cli_values *values = &call->repeated[k];
        if (strcmp(name, cli_repeatable_flags[k]) != 0) continue;
        if (values->count > 0 && !call->command.repeats_files)
            return lw_fail(err, LW_ERR_ARGUMENT, "%s takes --%s once", call->title, name);
        const char **items = LW_NEW(&call->pool, const char *, values->count + 1);
        for (int i = 0; items && i <= values->count; i++)
            items[i] =
                i < values->count ? values->items[i] : lw_pool_format(&call->pool, "%s", value);
        if (call->pool.failed) return lw_fail_memory(err);
        *values = (cli_values){items, values->count + 1};
    }
    return LW_OK;
}

static lw_status store_option(cli_call *call, const char *name, const char *value, lw_error *err) {
    call->json |= strcmp(name, "json") == 0;
    call->quiet |= strcmp(name, "quiet") == 0;
    call->help |= strcmp(name, "help") == 0;
    if (lw_settings_find(cli_common_flags, name)) return LW_OK;
    LW_TRY(remember(call, name, value, err));
    if (lw_settings_find(call->command.flags, name))
        return lw_options_set(call->flags, name, value, err);

    const lw_setting *setting = lw_settings_find(lw_job_table, name);
    if (!setting) setting = lw_settings_find(call->command.settings, name);
    lw_options *home = !setting                        ? call->reading
                       : setting->kind == LW_SET_ARRAY ? call->flags
                                                       : call->options;
    /* The reading options that take text are lists, so a second --ignore adds to the first. */
    const lw_option *earlier = setting ? NULL : lw_options_find(home, name);
    if (earlier && lw_settings_find(lw_read_table, name)->kind == LW_SET_STRING)
        value = lw_pool_format(&call->pool, "%s,%s", earlier->value, value);
    if (!value) return lw_fail_memory(err);
    LW_TRY(lw_options_set(home, name, value, err));
    if (home == call->flags) return LW_OK;

    /* Bad usage is reported before any file is opened. */
    lw_setting alone[2] = {setting ? *setting : *lw_settings_find(lw_read_table, name)};
    lw_list largest_value;
    alone[0].offset = 0;
    return lw_settings_parse(alone, home, &largest_value, err);
}

static lw_status read_options(poptContext context, const struct poptOption *options,
                              const lw_setting *table, cli_call *call, lw_error *err) {
    int code;
    while ((code = poptGetNextOpt(context)) > 0 && options[code - 1].longName) {
        if (strcmp(options[code - 1].longName, "with") == 0 && !cli_flag(call, "with"))
            for (const char **seen = poptGetArgs(context); seen && seen[call->undivided];)
                call->undivided++;
        char *value = poptGetOptArg(context);
        lw_status status =
            store_option(call, options[code - 1].longName, value ? value : "true", err);
        free(value);
        LW_TRY(status);
    }
    if (code < -1) {
        const char *word = poptBadOption(context, 0), *start = word + strspn(word, "-");
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
        if (code == POPT_ERROR_BADOPT)
            return lw_settings_unknown((const lw_setting *[]){table, NULL}, name, err);
        return lw_fail(err, LW_ERR_ARGUMENT, "%s: %s", word, poptStrerror(code));
    }
    for (const char *word; (word = poptGetArg(context));)
        call->operands[call->operand_count++] = lw_pool_format(&call->pool, "%s", word);
    return call->pool.failed ? lw_fail_memory(err) : LW_OK;
}

lw_status cli_parse(int count, const char **arguments, cli_call *call, lw_error *err) {
    *call = (cli_call){.command = {.subcommand = cli_command_at, .operands = "COMMAND ..."},
                       .options = lw_options_create(),
                       .reading = lw_options_create(),
                       .flags = lw_options_create()};
    call->operands = LW_NEW(&call->pool, const char *, count);
    if (!call->options || !call->reading || !call->flags || !call->operands)
        return lw_fail_memory(err);
    for (; call->command.subcommand && count > 1 && arguments[1][0] != '-'; count--, arguments++) {
        if (strcmp(arguments[1], "help") == 0)
            call->help = true;
        else
            LW_TRY(descend(arguments[1], call, err));
    }

    lw_setting table[CLI_MOST_OPTIONS];
    struct poptOption options[CLI_MOST_OPTIONS] = {0};
    cli_options(&call->command, table);
    tell_popt(table, options);
    poptContext context = poptGetContext(NULL, count, arguments, options, POPT_CONTEXT_NO_EXEC);
    if (!context) return lw_fail_memory(err);
    lw_status status = read_options(context, options, table, call, err);
    poptFreeContext(context);
    if (call->command.subcommand && !call->help)
        return lw_fail(err, LW_ERR_ARGUMENT, "expected: layerwise %s%s%s", call->title,
                       *call->title ? " " : "", call->command.operands);
    if (status != LW_OK || call->help) return status;
    if (call->operand_count < call->command.least)
        return lw_fail(err, LW_ERR_ARGUMENT, "expected: layerwise %s %s", call->title,
                       call->command.operands);
    if (call->operand_count > call->command.most)
        return lw_fail(err, LW_ERR_ARGUMENT, "unexpected argument '%s'",
                       call->operands[call->command.most]);
    return LW_OK;
}

void cli_call_free(cli_call *call) {
    lw_model_free(call->model);
    lw_layers_free(call->read);
    lw_array_free(call->labels);
    lw_options_free(call->options);
    lw_options_free(call->reading);
    lw_options_free(call->flags);
    lw_pool_free(&call->pool);
}
