/* Completion for bash, zsh and fish. Each script is a short driver around one table, which has a
 * line for each command, "TITLE:WORDS", and for each option's value, "TITLE --OPTION:CHOICES". */
#include <string.h>

#include "cli/outline.h"

static const struct {
    const char *name, *before, *after;
} shells[] = {
    {"bash",
     "_layerwise() {\n"
     "    local title= word table='\n",
     "'\n"
     "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
     "        [[ $word != -* && $table == *$'\\n'\"$title $word:\"* ]] && title+=\" $word\"\n"
     "    done\n"
     "    local current=${COMP_WORDS[COMP_CWORD]} key=\"$title ${COMP_WORDS[COMP_CWORD-1]}\"\n"
     "    [[ $table == *$'\\n'\"$key:\"* ]] || key=$title\n"
     "    local words=${table#*$'\\n'\"$key:\"}\n"
     "    words=${words%%$'\\n'*}\n"
     "    [[ $words == ' --'* && $current != -* ]] && words=\n"
     "    COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
     "}\n"
     "complete -o default -F _layerwise layerwise\n"},
    {"zsh",
     "#compdef layerwise\n"
     "_layerwise() {\n"
     "    local title= word table='\n",
     "'\n"
     "    for word in \"${(@)words[2,CURRENT-1]}\"; do\n"
     "        [[ $word != -* && $table == *$'\\n'\"$title $word:\"* ]] && title+=\" $word\"\n"
     "    done\n"
     "    local key=\"$title $words[CURRENT-1]\"\n"
     "    [[ $table == *$'\\n'\"$key:\"* ]] || key=$title\n"
     "    local found=${${table#*$'\\n'\"$key:\"}%%$'\\n'*}\n"
     "    [[ $found == ' --'* && $PREFIX != -* ]] && found=\n"
     "    compadd -- ${=found} || _files\n"
     "}\n"
     "if [[ $funcstack[1] == _layerwise ]]; then _layerwise; else compdef _layerwise layerwise; "
     "fi\n"},
    {"fish",
     "function __layerwise_words\n"
     "    set -l table (string split \\n '\n",
     "')\n"
     "    set -l keys (string replace -r ':.*' '' -- $table)\n"
     "    set -l typed (commandline -opc)\n"
     "    set -l key ''\n"
     "    for word in $typed[2..-1]\n"
     "        not string match -q -- '-*' $word; and contains -- \"$key $word\" $keys\n"
     "        and set key \"$key $word\"\n"
     "    end\n"
     "    contains -- \"$key $typed[-1]\" $keys; and set key \"$key $typed[-1]\"\n"
     "    set -l found (string replace -f -r -- \"^$key: ?\" '' $table)\n"
     "    string match -q -- '--*' $found; and not string match -q -- '-*' (commandline -ct)\n"
     "    and set found ''\n"
     "    string split -n ' ' -- $found; or __fish_complete_path (commandline -ct)\n"
     "end\n"
     "complete -c layerwise -f -a '(__layerwise_words)'\n"},
};

static void write_choices(const char *words, lw_text *out) {
    while (*words) {
        int length = (int)strcspn(words, "|");
        lw_text_format(out, " %.*s", length, words);
        words += length + (words[length] == '|');
    }
}

static void write_lines(const cli_outline *outline, lw_text *out) {
    const cli_command *command = &outline->command;
    const char *gap = *outline->title ? " " : "";
    cli_command below;
    lw_text_format(out, "%s%s:", gap, outline->title);
    for (int i = 0; command->subcommand && command->subcommand(i, &below); i++)
        lw_text_format(out, " %s", below.name);
    for (const lw_setting *option = outline->options; option->name; option++)
        lw_text_format(out, " --%s", option->name);
    lw_text_format(out, "\n");
    for (const lw_setting *option = outline->options; option->name; option++) {
        if (option->kind != LW_SET_CHOICE) continue;
        lw_text_format(out, " %s --%s:", outline->title, option->name);
        write_choices(option->argument, out);
        lw_text_format(out, "\n");
    }
}

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    int shell = 0;
    while (strcmp(shells[shell].name, call->command.name) != 0) shell++;
    lw_text script = {0};
    lw_text_format(&script, "%s", shells[shell].before);
    cli_outline_all(write_lines, &script);
    lw_text_format(&script, "%s", shells[shell].after);
    return cli_document(&script, result, err);
}

static bool shell_at(int index, cli_command *command) {
    static const char *const examples[] = {"source <(layerwise completion bash)",
                                           "source <(layerwise completion zsh)",
                                           "layerwise completion fish | source"};
    if (index >= LW_COUNT(shells)) return false;
    *command = (cli_command){.name = shells[index].name,
                             .summary = "Print the script for this shell",
                             .operands = "",
                             .example = examples[index],
                             .run = run};
    return true;
}

const cli_command cli_completion = {
    .name = "completion",
    .summary = "Print a script that completes commands and options in a shell",
    .operands = "SHELL",
    .example = "source <(layerwise completion bash)",
    .rank = 910,
    .subcommand = shell_at,
};
