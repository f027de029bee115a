#include "model/settings.h"

#include <math.h>

#define AT(member) offsetof(lw_model, member)

static const lw_setting input_table[] = {
    {"scale", LW_SET_CHOICE, AT(input.scale), "auto|none|unit|range|global|center|standard|capped",
     "auto", "how inputs are scaled; the model remembers it"},
    {"binarize", LW_SET_CHOICE, AT(input.binarize), "none|threshold|sample", "none",
     "turn inputs into bits, at 0.5 or by drawing them"},
    {"shape", LW_SET_INTEGERS, AT(input.shape), "H,W[,C]", NULL,
     "the shape of one sample, where the array is flat", 1, 1e9},
    LW_GROUP(lw_model, input.data, lw_dataset_table),
    {0},
};

static const lw_setting patch_table[] = {
    {"patch", LW_SET_INTEGER, AT(patches.side), "SIDE", NULL,
     "learn from square patches of the pictures", 1, 1e4},
    {"patches", LW_SET_INTEGER, AT(patches.count), "N", NULL,
     "patches in all, and at least one from each picture (default: 100000)", 1, 1e12},
    {"grey", LW_SET_SWITCH, AT(patches.grey), NULL, NULL, "turn colour pictures into grey ones"},
    {0},
};

static const lw_setting whitening_table[] = {
    {"whiten", LW_SET_SWITCH, AT(whitening.enabled), NULL, NULL,
     "remove the inputs' correlations first (ZCA)"},
    {"whiten-floor", LW_SET_REAL, AT(whitening.floor), "SHARE", "0.001",
     "share of the mean variance added to every direction, lest noise be blown up", 1e-6, 1e3},
    {0},
};

static const lw_setting loop_table[] = {
    {"epochs", LW_SET_REAL, AT(loop.epochs), "N", NULL, "passes over the data", 0, 1e9},
    {"steps", LW_SET_INTEGER, AT(loop.steps), "N", NULL, "updates, instead of --epochs", 0, 1e15},
    {"batch", LW_SET_INTEGER, AT(loop.batch), "N", "100", "rows in each update", 1, 1e9},
    {"rate", LW_SET_REAL, AT(loop.rate), "R", NULL, "learning rate", 0, INFINITY},
    {"schedule", LW_SET_CHOICE, AT(loop.schedule), "constant|linear|cosine|inverse|exponential",
     "linear", "how the rate falls; inverse is 1/t"},
    {"half-life", LW_SET_INTEGER, AT(loop.half_life), "STEPS", NULL,
     "when an inverse or exponential rate has halved (default: a tenth of the steps)", 1, 1e15},
    {"warmup", LW_SET_INTEGER, AT(loop.warmup), "STEPS", "0",
     "start at a tenth, a quarter, then half of the rate", 0, 1e15},
    {"average", LW_SET_REAL, AT(loop.average), "SHARE", "0",
     "average the parameters over this last share of the steps", 0, 1},
    {"validation", LW_SET_REAL, AT(loop.validation), "SHARE", NULL,
     "rows held out and scored at each log entry (default: 0, or 0.1 with --patience)", 0, 0.9},
    {"patience", LW_SET_INTEGER, AT(loop.patience), "N", NULL,
     "stop after N log entries without a better validation score, and keep the best", 1, 1e15},
    {"curriculum", LW_SET_ARRAY, AT(loop.curriculum), "ARRAY", NULL,
     "each row's difficulty; easy rows come first"},
    {"curriculum-share", LW_SET_REAL, AT(loop.curriculum_share), "SHARE", "0.5",
     "share of the steps after which the curriculum has let all rows in", 0, 1},
    {"no-shuffle", LW_SET_SWITCH, AT(loop.no_shuffle), NULL, NULL, "take rows in stored order"},
    {"log-every", LW_SET_INTEGER, AT(loop.log_every), "STEPS", NULL,
     "steps between log entries (default: an epoch, for at most 200 entries)", 1, 1e15},
    {"checkpoint", LW_SET_STRING, AT(checkpoints.checkpoint), "FILE", NULL,
     "where the run's state is kept (default: beside --out)"},
    {"checkpoint-every", LW_SET_REAL, AT(checkpoints.checkpoint_every), "SECONDS", "5",
     "time between checkpoints", 0, INFINITY},
    {"resume", LW_SET_SWITCH, AT(checkpoints.resume), NULL, NULL, "go on from the checkpoint"},
    {0},
};

static const lw_setting init_table[] = {
    {"init", LW_SET_STRING, AT(init), "MODEL", NULL,
     "start from the hidden layers and the input scaling of a stored model"},
    {0},
};

static const lw_setting groups_table[] = {
    {"groups", LW_SET_ARRAY, AT(groups), "ARRAY", NULL,
     "rows to hold out together, such as one subject's; repeated rows always are"},
    {0},
};

const lw_setting lw_shared_table[] = {
    {"input", LW_SET_GROUP, .group = input_table},
    {"patches", LW_SET_GROUP, .group = patch_table},
    {"loop", LW_SET_GROUP, .group = loop_table},
    {0},
};

int lw_table_flatten(const lw_setting *table, size_t offset, lw_setting flat[LW_MODEL_SETTINGS],
                     int count) {
    for (; table && table->name && count < LW_MODEL_SETTINGS - 1; table++) {
        flat[count] = (lw_setting){0};
        if (table->kind == LW_SET_GROUP) {
            count = lw_table_flatten(table->group, offset + table->offset, flat, count);
        } else if (!lw_settings_find(flat, table->name)) {
            flat[count] = *table;
            flat[count++].offset += offset;
        }
    }
    flat[count] = (lw_setting){0};
    return count;
}

void lw_kind_table(const lw_model_kind *kind, lw_setting table[LW_MODEL_SETTINGS]) {
    int count = lw_table_flatten(kind->table, lw_own_offset(), table, 0);
    if (kind->takes_init) count = lw_table_flatten(init_table, 0, table, count);
    if (!kind->fit) count = lw_table_flatten(loop_table, 0, table, count);
    if (!kind->fit || kind->holds_out) count = lw_table_flatten(groups_table, 0, table, count);
    if (kind->inputs >= LW_PATCHES) count = lw_table_flatten(patch_table, 0, table, count);
    if (kind->inputs == LW_WHITENED_PATCHES)
        count = lw_table_flatten(whitening_table, 0, table, count);
    lw_table_flatten(input_table, 0, table, count);
    for (const char *const *pair = kind->defaults; pair && *pair; pair += 2) {
        lw_setting *setting = (lw_setting *)lw_settings_find(table, pair[0]);
        if (setting) setting->fallback = pair[1];
    }
}

#define VERB(member) offsetof(lw_verb_settings, member)

const lw_setting *lw_verb_table(lw_verb verb) {
    static const lw_setting reading[] = {
        {"drop-missing", LW_SET_SWITCH, VERB(drop_missing), NULL, NULL,
         "leave out rows with a missing or infinite value"},
        {"no-binarize", LW_SET_SWITCH, VERB(no_binarize), NULL, NULL,
         "keep grey values, though the model was trained with --binarize"},
        {0}};
    static const lw_setting encoding[] = {
        {"no-input", LW_SET_SWITCH, VERB(no_input), NULL, NULL, "leave out the layer 'input'"},
        {"reading", LW_SET_GROUP, .group = reading},
        {0}};
    static const lw_setting scoring[] = {{"unlabeled", LW_SET_STRING, VERB(unlabelled), "LABEL,...",
                                          NULL, "leave out rows with these labels"},
                                         {"reading", LW_SET_GROUP, .group = reading},
                                         {0}};
    static const lw_setting sampling[] = {
        {"count", LW_SET_INTEGER, VERB(count), "N", "100", "samples to draw", 1, 1e9}, {0}};
    static const lw_setting inspecting[] = {
        {"layer", LW_SET_STRING, VERB(layer), "NAME|N", NULL,
         "whose filters to show, by name or from 1 (default: the first layer)"},
        {0}};
    static const lw_setting *const tables[] = {encoding, reading, scoring, sampling, inspecting};
    return tables[verb];
}
