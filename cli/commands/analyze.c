#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/measures/table.h"
#include "analysis/settings.h"
#include "cli/command.h"
#include "data/rows/hash.h"
#include "io/write/output.h"
#include "io/write/write.h"

/* Whether the result will have arrays for --out: of every row, or of several numeric targets. */
static lw_status check_out(const cli_call *call, const lw_layers *tasks, lw_error *err) {
    const lw_option *given = lw_options_find(call->options, "measures");
    unsigned measures;
    LW_TRY(lw_measures_parse(given ? given->value : NULL, &measures, err));
    bool arrays =
        lw_options_find(call->options, "coordinates") || measures >> LW_MEASURE_suspects & 1;
    for (int64_t i = 0; i < tasks->count; i++) arrays |= tasks->items[i].array->columns > 1;
    if (arrays || !cli_flag(call, "out")) return LW_OK;
    return lw_fail(err, LW_ERR_ARGUMENT,
                   "--out takes the arrays of --coordinates, of --measures suspects or of several "
                   "numeric targets; for the figures, use --report");
}

/* Checks what is to be written, and asks for what the report shows. */
static lw_status prepare_outputs(cli_call *call, lw_error *err) {
    const lw_option *given = lw_options_find(call->options, "measures");
    const char *words = given ? given->value : "", *out = cli_flag(call, "out");
    bool coordinates = lw_options_find(call->options, "coordinates");
    unsigned measures;
    LW_TRY(lw_measures_parse(words, &measures, err));
    if (coordinates && !out)
        return lw_fail(err, LW_ERR_ARGUMENT, "--coordinates needs a file to write: --out FILE.npz");
    if (out) LW_TRY(lw_write_check(out, 2, err));
    if (!cli_flag(call, "report")) return LW_OK;
    words = lw_pool_format(&call->pool, "%s%sreport", words, *words ? "," : "");
    return words ? lw_options_set(call->options, "measures", words, err) : lw_fail_memory(err);
}

static uint64_t hash_words(uint64_t hash, const char *words) {
    while (words && *words) hash = lw_hash(hash, (unsigned char)*words++);
    return lw_hash(hash, 0);
}

/* The order of the options does not matter, nor do those that leave the figures as they are. */
static uint64_t hash_command(const cli_call *call) {
    const lw_options *given[] = {call->options, call->reading, call->flags};
    uint64_t hash = 0;
    for (int i = 0; i < call->operand_count; i++) hash = hash_words(hash, call->operands[i]);
    for (int64_t i = 0; i < LW_COUNT(given); i++)
        for (const lw_option *option = given[i]->items;
             option && option < given[i]->items + given[i]->count; option++)
            if (!strstr("resume threads memory report out", option->name))
                hash += hash_words(hash_words(0, option->name), option->value);
    return hash;
}

static lw_status check_same_command(const cli_call *call, lw_error *err) {
    const lw_team *team = &call->options->team;
    double own = (uint32_t)hash_command(call), sum = own;
    lw_team_sum(team, &sum, 1);
    if (!lw_team_any(team, sum != own * LW_MAX(team->members, 1))) return LW_OK;
    return lw_fail(
        err, LW_ERR_ARGUMENT,
        "under mpirun all processes share one analysis, and these were given different commands");
}

/* One file in the user's cache for each command, so that runs side by side keep apart. */
static lw_status choose_checkpoint(cli_call *call, lw_error *err) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!cache || !*cache) cache = home ? lw_pool_format(&call->pool, "%s/.cache", home) : ".";
    if (!cache) return lw_fail_memory(err);
    mkdir(cache, 0700);
    char folder[PATH_MAX];
    uint64_t hash = hash_words(hash_command(call), getcwd(folder, sizeof folder));
    const char *path =
        lw_pool_format(&call->pool, "%s/layerwise-%016" PRIx64 ".checkpoint", cache, hash);
    return path ? lw_options_set(call->options, "checkpoint", path, err) : lw_fail_memory(err);
}

static lw_status analyse(cli_call *call, lw_layers *lists[4], lw_result **result, lw_error *err) {
    const cli_values *files = call->repeated;
    if (files[CLI_TEST_LABELS].count > 0 && files[CLI_TEST].count == 0)
        return lw_fail(err, LW_ERR_ARGUMENT, "--test-labels needs --test");
    LW_TRY(cli_read_tasks(call, (cli_values){call->operands, call->operand_count},
                          files[CLI_LABELS], true, &lists[0], &lists[1], err));
    LW_TRY(check_out(call, lists[1], err));
    if (files[CLI_TEST].count > 0)
        LW_TRY(cli_read_tasks(call, files[CLI_TEST], files[CLI_TEST_LABELS], false, &lists[2],
                              &lists[3], err));
    return lw_analyze_tasks(lists[0], lists[1], lists[2], lists[3], call->options, result, err);
}

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    const char *out = cli_flag(call, "out");
    lw_layers *lists[4] = {NULL}; /* layers and tasks, and those of the test set */
    LW_TRY(prepare_outputs(call, err));
    LW_TRY(check_same_command(call, err));
    const lw_option *chosen = lw_options_find(call->options, "checkpoint");
    LW_TRY(chosen ? lw_output_check(chosen->value, err) : choose_checkpoint(call, err));
    lw_status status = analyse(call, lists, result, err);
    for (int64_t i = 0; i < LW_COUNT(lists); i++) lw_layers_free(lists[i]);
    LW_TRY(status);
    if (!chosen) {
        json_object_set_new((*result)->settings, "checkpoint", json_null());
        LW_JSON_EACH(i, task, json_object_get((*result)->json, "tasks"))
            json_object_set_new(json_object_get(task, "settings"), "checkpoint", json_null());
    }
    if (!out || call->options->team.member > 0) return LW_OK;
    if ((*result)->arrays->count > 0) return cli_write_arrays(out, *result, err);
    lw_result_note(*result, "%s was not written: these labels give no arrays", out);
    return LW_OK;
}

static const lw_setting flags[] = {
    {"labels", LW_SET_STRING, .argument = "ARRAY",
     .help = "classes or numeric targets: FILE or FILE:KEY; again for each further task"},
    {"test", LW_SET_STRING, .argument = "LAYERS",
     .help = "also score a fit to the rows on these other rows"},
    {"test-labels", LW_SET_STRING, .argument = "ARRAY", .help = "their labels"},
    CLI_REPORT_FLAG,
    {"out", LW_SET_STRING, .argument = "FILE",
     .help = "write every row's coordinates and denoised label, or every target's scores (.npz, "
             ".csv, ...)"},
    {0},
};

const cli_command cli_analyze = {
    .name = "analyze",
    .summary = "Score each layer on a task, name the best, and explain it by noise and dimension",
    .operands = "LAYERS... [--labels ARRAY]...",
    .example =
        "layerwise analyze activations.npz --labels labels.npy\n"
        "layerwise analyze activations.npz --labels labels.npy --measures all --report report.html",
    .least = 1,
    .most = CLI_MANY,
    .rank = 20,
    .flags = flags,
    .settings = lw_analysis_table,
    .shares_work = true,
    .repeats_files = true,
    .reads_arrays = true,
    .run = run,
};
