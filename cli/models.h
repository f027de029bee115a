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

/* Start from {0}, and free it also on failure. */
typedef struct {
    lw_model *model;
    lw_layers *read;
    const lw_array *inputs;
    lw_array *labels;
} cli_material;

/* Reads --inputs, --labels if it is given, and the array settings. */
lw_status cli_read_inputs(cli_call *call, cli_material *material, lw_error *err);

/* Loads the model that the operand names, and reads what the verb takes. */
lw_status cli_open_model(cli_call *call, lw_verb verb, cli_material *material, lw_error *err);

/* Adds the notes from reading to `result`, which may be NULL, and frees the material. */
void cli_material_free(cli_material *material, lw_result *result);

/* Runs a command's work with material that is freed afterwards. */
typedef lw_status cli_step(cli_call *call, cli_material *material, lw_result **result,
                           lw_error *err);
lw_status cli_run_step(cli_step *step, cli_call *call, lw_result **result, lw_error *err);

/* For a .png sheet, or else an array file: the check before the job, and the writing of the
 * result's array of this name. */
lw_status cli_check_pictures(const char *path, lw_error *err);
lw_status cli_write_pictures(const char *path, lw_result *result, const char *name, lw_sheet sheet,
                             lw_error *err);

#endif
