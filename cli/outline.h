/* Every command with its options, for what is written from all of them: the manual page and the
 * shells' completion. */
#ifndef LW_CLI_OUTLINE_H
#define LW_CLI_OUTLINE_H

#include "base/text.h"
#include "cli/command.h"

typedef struct {
    cli_command command;
    char title[64]; /* "train mlp"; empty for the program itself */
    lw_setting options[CLI_MOST_OPTIONS];
} cli_outline;

typedef void (*cli_outline_writer)(const cli_outline *outline, lw_text *out);

/* Calls `write` for the program, and then for each command before those below it. */
void cli_outline_all(cli_outline_writer write, lw_text *out);

/* Makes the text a result that prints as it stands, and frees it. */
lw_status cli_document(lw_text *text, lw_result **result, lw_error *err);

#endif
