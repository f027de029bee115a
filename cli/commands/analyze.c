#include "analysis/settings.h"
#include "cli/command.h"
#include "cli/report.h"
#include "io/write.h"

/* Asks for what the report shows, and checks that --out and what fills it come together. */
static lw_status prepare_outputs(cli_call *call, lw_error *err) {
    const lw_option *given = lw_options_find(call->options, "measures");
    const char *words = given ? given->value : "", *out = cli_flag(call, "out");
    bool coordinates = lw_options_find(call->options, "coordinates");
    unsigned measures;
    LW_TRY(lw_measures_parse(words, &measures, err));
    if (out && !coordinates && !(measures & LW_MEASURE_SUSPECTS))
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "--out takes the arrays of --coordinates or --measures suspects; for the "
                       "figures, use --report");
    if (coordinates && !out)
        return lw_fail(err, LW_ERR_ARGUMENT, "--coordinates needs a file to write: --out FILE.npz");
    if (out) LW_TRY(lw_write_check(out, 2, err));
    if (!cli_flag(call, "report")) return LW_OK;
    words = lw_pool_format(&call->pool, "%s%sreport", words, *words ? "," : "");
    return words ? lw_options_set(call->options, "measures", words, err) : lw_fail_memory(err);
}

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    const char *name, *out = cli_flag(call, "out");
    lw_layers *layers;
    lw_array *labels;
    LW_TRY(cli_require(call, "labels", &name, err));
    LW_TRY(prepare_outputs(call, err));
    lw_status status = cli_read(call, call->operands, call->operand_count, &layers, &labels, err);
    if (status == LW_OK) status = lw_analyze(layers, labels, call->options, result, err);
    if (status == LW_OK && out) status = lw_write_layers(out, lw_result_arrays(*result), err);
    lw_layers_free(layers);
    lw_array_free(labels);
    return status;
}

static const lw_setting flags[] = {
    {"labels", LW_SET_STRING, .argument = "ARRAY",
     .help = "classes or numeric targets: FILE or FILE:KEY"},
    CLI_REPORT_FLAG,
    {"out", LW_SET_STRING, .argument = "FILE",
     .help = "write every row's coordinates and denoised label (.npz, .csv, ...)"},
    {0},
};

const cli_command cli_analyze = {
    .name = "analyze",
    .summary = "Measure each layer's noise and dimension for a task, and name the best layer",
    .operands = "LAYERS... --labels ARRAY",
    .example =
        "layerwise analyze activations.npz --labels labels.npy\n"
        "layerwise analyze activations.npz --labels labels.npy --measures all --report report.html",
    .least = 1,
    .most = CLI_MANY,
    .rank = 20,
    .flags = flags,
    .settings = {lw_analysis_table},
    .reads_arrays = true,
    .run = run,
};
