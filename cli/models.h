/* What the commands on models share. */
#ifndef LW_CLI_MODELS_H
#define LW_CLI_MODELS_H

#include "cli/command.h"
#include "io/write/png.h"
#include "model/kind.h"

#define CLI_INPUTS_FLAG                                                                            \
    { "inputs", LW_SET_STRING, .argument = "ARRAY", .help = "the samples: FILE or FILE:KEY" }
#define CLI_LABELS_FLAG                                                                            \
    { "labels", LW_SET_STRING, .argument = "ARRAY", .help = "classes or numeric targets" }

/* The options of each verb for all kinds together, since the kind is known only from the file. */
extern lw_setting cli_verb_tables[LW_VERBS][LW_MODEL_SETTINGS];

/* Reads --inputs, --labels if it is given, and the array settings. */
lw_status cli_read_inputs(cli_call *call, lw_error *err);

/* Loads the model that the operand names, and reads what the verb takes. */
lw_status cli_open_model(cli_call *call, lw_verb verb, lw_error *err);

/* For a .png sheet, or else an array file: the check before the job, and the writing of the
 * result's array of this name. */
lw_status cli_check_pictures(const char *path, lw_error *err);
lw_status cli_write_pictures(const char *path, lw_result *result, const char *name,
                             lw_grid_kind kind, lw_error *err);

#endif
