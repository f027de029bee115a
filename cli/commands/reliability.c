#include "cli/command.h"
#include "io/read.h"
#include "io/write/output.h"
#include "io/write/write.h"
#include "reliability/settings.h"

static lw_status check_out(const char *path, lw_error *err) {
    return cli_ends_in(path, ".json") ? lw_output_check(path, err) : lw_write_check(path, 2, err);
}

static lw_status write_out(const cli_call *call, const char *path, lw_result *result,
                           lw_error *err) {
    if (!cli_ends_in(path, ".json")) return cli_write_arrays(path, result, err);
    lw_result_set(result, "written", lw_json_string(path));
    cli_record_inputs(call, result);
    return lw_result_save(result, path, err);
}

/* The test labels and the predictions are read with the test rows, so that they are no features
 * there, and --id joins them. */
static lw_status read_test(cli_call *call, const char *name, lw_layers **test, lw_error *err) {
    static const char *const settings[] = {"test-labels", "predictions"};
    lw_beside beside[] = {{cli_flag(call, settings[0])}, {cli_flag(call, settings[1])}};
    lw_status status =
        lw_read_together(&name, 1, beside, LW_COUNT(beside), call->reading, test, err);
    for (int i = 0; i < LW_COUNT(beside); i++) {
        if (status == LW_OK && beside[i].array)
            status = lw_options_set_array(call->options, settings[i], beside[i].array, err);
        lw_array_free(beside[i].array);
    }
    return status;
}

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    const char *train_name, *labels_name, *test_name, *out = cli_flag(call, "out");
    LW_TRY(cli_require(call, "train", &train_name, err));
    LW_TRY(cli_require(call, "labels", &labels_name, err));
    LW_TRY(cli_require(call, "test", &test_name, err));
    if (out) LW_TRY(check_out(out, err));
    lw_layers *train = NULL, *test = NULL;
    lw_beside beside[] = {{labels_name}, {cli_flag(call, "groups")}};
    lw_status status =
        lw_read_together(&train_name, 1, beside, LW_COUNT(beside), call->reading, &train, err);
    lw_array *labels = beside[0].array, *groups = beside[1].array;
    if (status == LW_OK && groups)
        status = lw_options_set_array(call->options, "groups", groups, err);
    if (status == LW_OK) status = read_test(call, test_name, &test, err);
    if (status == LW_OK) status = lw_reliability(train, labels, test, call->options, result, err);
    if (status == LW_OK && out) status = write_out(call, out, *result, err);
    lw_layers_free(train);
    lw_layers_free(test);
    lw_array_free(labels);
    lw_array_free(groups);
    return status;
}

static const lw_setting flags[] = {
    {"train", LW_SET_STRING, .argument = "ARRAY",
     .help = "the training rows; or a file or folder of layers"},
    {"labels", LW_SET_STRING, .argument = "ARRAY", .help = "their classes or numeric targets"},
    {"test", LW_SET_STRING, .argument = "ARRAY",
     .help = "the rows to estimate, with the same features or layers"},
    {"out", LW_SET_STRING, .argument = "FILE",
     .help = "write every test row's estimates as .csv, .tsv, .npz or .json"},
    CLI_REPORT_FLAG,
    {0},
};

const cli_command cli_reliability = {
    .name = "reliability",
    .summary = "Give each test row a mean and an error bar, and say which ones to distrust",
    .operands = "--train ARRAY --labels ARRAY --test ARRAY",
    .example = "layerwise reliability --train x.npy --labels y.npy --test new.npy --out bars.csv",
    .rank = 35,
    .flags = flags,
    .settings = lw_reliability_table,
    .reads_arrays = true,
    .run = run,
};
