/* Pretrained models need Python's libraries, so this checks the flags and hands over to the
 * package.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/settings.h"
#include "base/system/platform.h"
#include "cli/command.h"
#include "report/kind.h"

#define HOW_TO_INSTALL                                                                             \
    "run pip install 'layerwise[probe]', or name a Python that has it in LAYERWISE_PYTHON"

/* The working folder leaves the search path, as one called "datasets" would hide that package. */
static const char script[] =
    "import sys\n"
    "sys.path = [place for place in sys.path if place]\n"
    "try:\n"
    "    from layerwise._hub.command import main\n"
    "except ImportError:\n"
    "    sys.exit(\"layerwise: probe needs the Python package; " HOW_TO_INSTALL "\")\n"
    "sys.exit(main())\n";

/* pip puts this program beside the Python of its environment. */
static const char *find_python(lw_pool *pool) {
    const char *named = getenv("LAYERWISE_PYTHON");
    if (named && *named) return named;
    char own[PATH_MAX] = "";
    const char *slash = lw_platform_program(own, sizeof own) ? strrchr(own, '/') : NULL;
    int length = slash ? (int)(slash - own) : 0;
    const char *beside = lw_pool_format(pool, "%.*s/python3", length, own);
    bool is_systems = strncmp(own, "/usr/bin/", strlen("/usr/bin/")) == 0; /* defers to the PATH */
    return beside && !is_systems && access(beside, X_OK) == 0 ? beside : "python3";
}

/* NAME for a switch, and NAME=VALUE for any other option. */
static int add_options(cli_call *call, const lw_options *given, const char **words, int count) {
    lw_setting table[CLI_MOST_OPTIONS];
    cli_options(&call->command, table);
    for (int64_t i = 0; i < given->count; i++) {
        const lw_option *option = &given->items[i];
        words[count++] = lw_settings_find(table, option->name)->kind == LW_SET_SWITCH
                             ? option->name
                             : lw_pool_format(&call->pool, "%s=%s", option->name, option->value);
    }
    return count;
}

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    (void)result;
    const char *data, *python = find_python(&call->pool);
    LW_TRY(cli_require(call, "data", &data, err));
    const char **words =
        LW_NEW(&call->pool, const char *,
               7 + call->flags->count + call->options->count + call->operand_count);
    if (!words) return lw_fail_memory(err);
    int count = 0;
    words[count++] = python;
    words[count++] = "-c";
    words[count++] = script;
    count = add_options(call, call->flags, words, count);
    count = add_options(call, call->options, words, count);
    if (call->json) words[count++] = "json";
    if (call->quiet) words[count++] = "quiet";
    words[count++] = "--";
    for (int i = 0; i < call->operand_count; i++) words[count++] = call->operands[i];
    if (call->pool.failed) return lw_fail_memory(err);
    execvp(python, (char *const *)words);
    return lw_fail(err, LW_ERR_IO, "probe needs Python, and cannot start %s (%s); " HOW_TO_INSTALL,
                   python, strerror(errno));
}

static const lw_setting flags[] = {
    {"data", LW_SET_STRING, .argument = "FILE|FOLDER",
     .help = "a table, CoNLL-U, or images or sounds with a subfolder for each class"},
    {"text", LW_SET_STRING, .argument = "COLUMN",
     .help = "the texts, or the paths of images or sounds (default: told from the table)"},
    {"words", LW_SET_STRING, .argument = "COLUMN", .help = "words, each read within its sentence"},
    {"labels", LW_SET_STRING, .argument = "COLUMN,...",
     .help = "classes or numbers, a task each (default: told from the table)"},
    {"groups", LW_SET_STRING, .argument = "COLUMN",
     .help = "each row's sentence, speaker or document; a group is held out whole"},
    {"pool", LW_SET_STRING, .argument = "mean|first|last|grid",
     .help = "which positions make a row (default: chosen by the score, on other rows)"},
    {"layers", LW_SET_STRING, .argument = "PATTERN", .help = "the layers to score: 'block [1-4]'"},
    {"untrained", LW_SET_SWITCH, .help = "add the same architecture with random weights"},
    {"test", LW_SET_STRING, .argument = "FILE|FOLDER",
     .help = "more data in the same form, for a score on a test set"},
    {"export", LW_SET_STRING, .argument = "DIR",
     .help = "write the model cut after the layer that suffices, with a head fitted on all rows"},
    {"save-layers", LW_SET_STRING, .argument = "FILE.npz",
     .help = "keep the scored rows' layers and labels, for analyze"},
    CLI_REPORT_FLAG,
    {"device", LW_SET_STRING, .argument = "NAME",
     .help = "cpu, cuda:1, mps and so on (default: the accelerator, if there is one)"},
    {"trust-remote-code", LW_SET_SWITCH, .help = "run the code that a model brings with it"},
    {0},
};

const cli_command cli_probe = {
    .name = "probe",
    .summary =
        "Score the layers of pretrained models on your data, and export the part that counts",
    .operands = "MODEL... --data FILE|FOLDER",
    .example = "layerwise probe distilbert/distilgpt2 --data questions.csv --export small\n"
               "layerwise probe resnet18 facebook/dinov2-small --data photos",
    .least = 1,
    .most = CLI_MANY,
    .rank = 15,
    .flags = flags,
    .settings = lw_analysis_table,
    .run = run,
};
