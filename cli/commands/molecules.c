#include "chem/settings.h"
#include "cli/command.h"
#include "io/write/output.h"
#include "io/write/write.h"

typedef struct {
    lw_molecules *molecules;
    lw_molecule_model *model;
    const char *out;
} session;

typedef lw_status step(cli_call *call, session *s, lw_result **result, lw_error *err);

/* Reads the operands from `first` on. */
static lw_status read_molecules(cli_call *call, int first, session *s, lw_error *err) {
    lw_options *reading = lw_options_create();
    lw_status status = reading ? LW_OK : lw_fail_memory(err);
    for (const lw_setting *flag = lw_molecule_read_table; status == LW_OK && flag->name; flag++)
        if (cli_flag(call, flag->name))
            status = lw_options_set(reading, flag->name, cli_flag(call, flag->name), err);
    if (status == LW_OK)
        status = lw_molecules_read(call->operands + first, call->operand_count - first, reading,
                                   &s->molecules, err);
    lw_options_free(reading);
    return status;
}

static lw_status write_arrays(const session *s, lw_result *result, lw_error *err) {
    return s->out ? cli_write_arrays(s->out, result, err) : LW_OK;
}

static lw_status featurize(cli_call *call, session *s, lw_result **result, lw_error *err) {
    LW_TRY(cli_require(call, "out", &s->out, err));
    LW_TRY(lw_write_check(s->out, lw_options_find(call->options, "target") ? 2 : 1, err));
    LW_TRY(read_molecules(call, 0, s, err));
    LW_TRY(lw_molecules_featurize(s->molecules, call->options, result, err));
    return write_arrays(s, *result, err);
}

static lw_status cross_validate(cli_call *call, session *s, lw_result **result, lw_error *err) {
    if (s->out) LW_TRY(lw_write_check(s->out, 4, err));
    if (!cli_flag(call, "report") && !lw_options_find(call->options, "curve-points"))
        LW_TRY(lw_options_set(call->options, "curve-points", "0", err));
    LW_TRY(read_molecules(call, 0, s, err));
    LW_TRY(lw_molecules_cv(s->molecules, call->options, result, err));
    return write_arrays(s, *result, err);
}

static lw_status train(cli_call *call, session *s, lw_result **result, lw_error *err) {
    LW_TRY(cli_require(call, "out", &s->out, err));
    LW_TRY(read_molecules(call, 0, s, err));
    LW_TRY(lw_molecules_train(s->molecules, call->options, &s->model, result, err));
    lw_result_set(*result, "written", lw_json_string(s->out));
    return lw_molecule_model_save(s->model, s->out, err);
}

static lw_status predict(cli_call *call, session *s, lw_result **result, lw_error *err) {
    if (s->out) LW_TRY(lw_write_check(s->out, 1, err));
    LW_TRY(lw_molecule_model_load(call->operands[0], &s->model, err));
    LW_TRY(read_molecules(call, 1, s, err));
    LW_TRY(lw_molecules_predict(s->model, s->molecules, call->options, result, err));
    const lw_layers *arrays = (*result)->arrays;
    if (!s->out || arrays->count > 2 || lw_write_check(s->out, 2, NULL) == LW_OK)
        return write_arrays(s, *result, err);
    /* A file for one array gets the predictions without the names. */
    lw_result_set(*result, "written", lw_json_string(s->out));
    return lw_write_array(s->out, arrays->items[1].name, arrays->items[1].array, err);
}

static lw_status encode(cli_call *call, session *s, lw_result **result, lw_error *err) {
    LW_TRY(cli_require(call, "out", &s->out, err));
    LW_TRY(lw_write_check(s->out, 2, err));
    LW_TRY(lw_molecule_model_load(call->operands[0], &s->model, err));
    LW_TRY(read_molecules(call, 1, s, err));
    LW_TRY(lw_molecules_encode(s->model, s->molecules, call->options, result, err));
    return write_arrays(s, *result, err);
}

static lw_status run(cli_call *call, lw_result **result, lw_error *err) {
    static step *const steps[] = {cross_validate, train, predict, featurize, encode};
    session s = {.out = cli_flag(call, "out")};
    if (s.out) LW_TRY(lw_output_check(s.out, err));
    lw_status status = steps[call->command.rank](call, &s, result, err);
    lw_molecules_free(s.molecules);
    lw_molecule_model_free(s.model);
    return status;
}

#define OUT(what, why)                                                                             \
    { "out", LW_SET_STRING, .argument = (what), .help = (why) }
#define READING                                                                                    \
    { "reading", LW_SET_GROUP, .group = lw_molecule_read_table }

/* In the order of `steps`. */
static const cli_command *const commands[] = {
    &(const cli_command){
        .name = "cv",
        .summary = "Cross-validate a model of a property",
        .operands = "FILE... --target KEY",
        .example =
            "layerwise molecules cv set.xyz --target energy --out held-out.csv --report cv.html",
        .least = 1,
        .flags =
            (const lw_setting[]){
                OUT("FILE.csv", "write the held-out predictions"), CLI_REPORT_FLAG, READING, {0}},
        .settings = lw_cv_table},
    &(const cli_command){
        .name = "train",
        .summary = "Fit a model to all the molecules, and save it",
        .operands = "FILE... --target KEY --out MODEL",
        .example = "layerwise molecules train folder/ --target gaps.csv:gap --out gap.model",
        .least = 1,
        .flags = (const lw_setting[]){OUT("MODEL", "the file for the model"), READING, {0}},
        .settings = lw_chem_train_table},
    &(const cli_command){
        .name = "predict",
        .summary = "Predict new molecules; with --target, also give the errors",
        .operands = "MODEL FILE...",
        .example = "layerwise molecules predict gap.model new.sdf --error-bars --out gaps.csv",
        .least = 2,
        .flags =
            (const lw_setting[]){
                OUT("FILE.csv", "write the predictions instead of listing them"), READING, {0}},
        .settings = lw_chem_predict_table},
    &(const cli_command){
        .name = "featurize",
        .summary = "Write a descriptor; with --target, a file for 'analyze'",
        .operands = "FILE... --descriptor NAME --out FILE.npy",
        .example = "layerwise molecules featurize set.xyz --descriptor sorted-coulomb --out x.npy",
        .least = 1,
        .flags = (const lw_setting[]){OUT("FILE", ".npy, or .npz to hold the targets too"),
                                      READING,
                                      {0}},
        .settings = lw_featurize_table},
    &(const cli_command){
        .name = "encode",
        .summary = "Write a model's descriptor and hidden layers, for 'analyze'",
        .operands = "MODEL FILE... --out LAYERS.npz",
        .example = "layerwise molecules encode net.model set.xyz --target energy --out layers.npz\n"
                   "layerwise analyze layers.npz --labels layers.npz:energy",
        .least = 2,
        .flags = (const lw_setting[]){OUT("LAYERS.npz", "the file for the layers"), READING, {0}},
        .settings = lw_target_table},
};

static bool describe(int index, cli_command *command) {
    if (index >= LW_COUNT(commands)) return false;
    *command = *commands[index];
    command->most = CLI_MANY;
    command->rank = index;
    command->run = run;
    return true;
}

const cli_command cli_molecules = {
    .name = "molecules",
    .summary = "Predict the properties of molecules from their geometries",
    .operands = "cv|train|predict|featurize|encode ...",
    .example = "layerwise molecules cv set.xyz --target energy",
    .rank = 80,
    .subcommand = describe,
};
