/* What a command declares, and what it is handed. The file cli/commands/NAME.c defines cli_NAME,
 * and the build lists them. Parsing, help, progress, printing and exit statuses exist once. */
#ifndef LW_CLI_COMMAND_H
#define LW_CLI_COMMAND_H

#include <layerwise.h>

#include "base/error.h"
#include "data/result.h"

enum { CLI_MANY = 1 << 30, CLI_MOST_OPTIONS = 256 };

/* A command that lists this among its flags has its result saved there by main.c. */
#define CLI_REPORT_FLAG                                                                            \
    {                                                                                              \
        "report", LW_SET_STRING, .argument = "FILE.html",                                          \
                                 .help = "also write a report with figures, which works offline"   \
    }

typedef struct cli_call cli_call;

typedef struct cli_command {
    const char *name;
    const char *summary;  /* one line, for the list of commands */
    const char *operands; /* for help: "LAYERS... --labels ARRAY" */
    const char *example;  /* one or more lines */
    int least, most;      /* how many operands it takes */
    int rank;             /* where it stands in the list of commands */
    bool shares_work;     /* among the processes of mpirun */
    bool repeats_files;   /* --labels, --test and --test-labels may be given again */
    bool reads_arrays;    /* takes the options of lw_read_table */

    const lw_setting *flags;    /* the command's own, such as --out; see cli_flag */
    const lw_setting *settings; /* the library's, collected in call->options */

    /* Calls the library. On success `*result` is printed, as JSON or as its kind's text. */
    lw_status (*run)(cli_call *call, lw_result **result, lw_error *err);

    /* Instead of `run`, for a command whose next word picks another ("train mlp"): describes the
     * one at `index`, or returns false past the last. */
    bool (*subcommand)(int index, struct cli_command *command);
} cli_command;

/* The values of a flag that may be given again. */
typedef struct {
    const char *const *items;
    int count;
} cli_values;

typedef enum { CLI_LABELS, CLI_TEST, CLI_TEST_LABELS, CLI_REPEATABLE } cli_repeatable;
extern const char *const cli_repeatable_flags[CLI_REPEATABLE];

struct cli_call {
    cli_command command;
    char title[64]; /* "train mlp" */
    const char **operands;
    int operand_count;
    int undivided;       /* the operands before --with, a switch that divides them into two lists */
    lw_options *options; /* with progress attached */
    lw_options *reading;
    lw_options *flags; /* also the names given for the library's array settings */
    cli_values repeated[CLI_REPEATABLE];

    /* What the command has read or made; cli_call_free frees it, so a command need not. */
    lw_model *model;
    lw_layers *read;        /* of --inputs; its notes join the result's */
    const lw_array *inputs; /* the one array in `read` */
    lw_array *labels;

    bool json, quiet, help;
    lw_pool pool; /* freed when the program ends */
};

/* The commands in the order of their rank; as `subcommand` above. */
bool cli_command_at(int index, cli_command *command);

/* Finds the command and sorts the arguments into `call`. Free it also on failure. */
lw_status cli_parse(int count, const char **arguments, cli_call *call, lw_error *err);
void cli_call_free(cli_call *call);

/* --json, --quiet and --help. */
extern const lw_setting cli_common_flags[];

/* Every option that the command takes, as one table without groups. */
void cli_options(const cli_command *command, lw_setting options[CLI_MOST_OPTIONS]);

/* The option's help, with its default. */
lw_phrase cli_option_help(const lw_setting *option);

void cli_print_help(const cli_call *call);

/* The value of one of the command's own flags, or NULL. */
const char *cli_flag(const cli_call *call, const char *name);

/* The same, failing as bad usage where it was not given. */
lw_status cli_require(const cli_call *call, const char *name, const char **value, lw_error *err);

/* Reads `names` as layers, and with them --labels (if `labels` is not NULL) and the library's array
 * settings, which go into call->options. The caller frees both, also on failure. */
lw_status cli_read(cli_call *call, const char *const *names, int count, lw_layers **layers,
                   lw_array **labels, lw_error *err);

/* Reads `names` as layers, and with them each of `labels` as a task, which is named by its key or
 * its file. Only `with_settings` does it read the array settings. The caller frees both lists. */
lw_status cli_read_tasks(cli_call *call, cli_values names, cli_values labels, bool with_settings,
                         lw_layers **layers, lw_layers **tasks, lw_error *err);

/* Reads one array of rows for call->model, in which whole columns may be missing values. */
lw_status cli_read_rows(cli_call *call, const char *name, lw_array **array, lw_error *err);

/* Adds the operands, flags and reading options to the result's settings, as "inputs". */
void cli_record_inputs(const cli_call *call, lw_result *result);

/* Refuses a file to write that the command also reads, or writes under another flag. */
lw_status cli_check_outputs(const cli_call *call, lw_error *err);

/* Writes the result's arrays, after their ids if there are any, and names the file in the result as
 * "written". */
lw_status cli_write_arrays(const char *path, lw_result *result, lw_error *err);

/* Whether the path ends in `extension`, such as ".png", in either case. */
bool cli_ends_in(const char *path, const char *extension);

#endif
