/* The files that a command writes. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "io/write/write.h"

static const char *const OUTPUTS[] = {"out", "report", "filters", "log", "checkpoint"};

/* Besides the operands. --init is not among them, since a model may be trained on in place. */
static const char *const INPUTS[] = {"inputs",      "labels",      "train",  "test",
                                     "test-labels", "predictions", "groups", "curriculum",
                                     "start",       "clamp",       "target", "folds"};

static const char *value_of(const cli_call *call, const char *name) {
    const lw_option *option = lw_options_find(call->options, name);
    return option ? option->value : cli_flag(call, name);
}

/* `name` may be FILE:KEY, or NULL. */
static bool names_file(const char *name, const struct stat *file) {
    char path[PATH_MAX];
    struct stat other;
    snprintf(path, sizeof path, "%s", name ? name : "");
    for (char *colon; stat(path, &other) != 0; *colon = '\0')
        if (!(colon = strrchr(path, ':'))) return false;
    return other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_read(const cli_call *call, const struct stat *file) {
    for (int i = 0; i < call->operand_count; i++)
        if (names_file(call->operands[i], file)) return true;
    for (int i = 0; i < LW_COUNT(INPUTS); i++)
        if (names_file(value_of(call, INPUTS[i]), file)) return true;
    for (int k = 0; k < CLI_REPEATABLE; k++)
        for (int i = 0; i < call->repeated[k].count; i++)
            if (names_file(call->repeated[k].items[i], file)) return true;
    return false;
}

lw_status cli_check_outputs(const cli_call *call, lw_error *err) {
    for (int i = 0; i < LW_COUNT(OUTPUTS); i++) {
        const char *path = value_of(call, OUTPUTS[i]);
        if (!path) continue;
        struct stat file;
        bool exists = stat(path, &file) == 0;
        if (exists && !S_ISREG(file.st_mode)) continue;
        if (exists && is_read(call, &file))
            return lw_fail_in(err, LW_ERR_ARGUMENT, path,
                              "this file is read by the command; name another one to write");
        for (int earlier = 0; earlier < i; earlier++) {
            const char *other = value_of(call, OUTPUTS[earlier]);
            if (other && strcmp(other, path) == 0)
                return lw_fail_in(err, LW_ERR_ARGUMENT, path, "--%s and --%s need a file each",
                                  OUTPUTS[earlier], OUTPUTS[i]);
        }
    }
    return LW_OK;
}

lw_status cli_write_arrays(const char *path, lw_result *result, lw_error *err) {
    lw_result_set(result, "written", lw_json_string(path));
    const lw_array *ids = result->ids;
    for (int64_t i = 0; ids && i < result->arrays->count; i++)
        if (result->arrays->items[i].array->rows != ids->rows) ids = NULL;
    if (!ids || !lw_write_takes_ids(path, ids->type))
        return lw_write_layers(path, result->arrays, err);
    lw_layers *all = lw_layers_create();
    lw_status status =
        all ? lw_layers_add(all, lw_result_id_name(result), ids, err) : lw_fail_memory(err);
    for (int64_t i = 0; status == LW_OK && i < result->arrays->count; i++)
        status =
            lw_layers_add(all, result->arrays->items[i].name, result->arrays->items[i].array, err);
    if (status == LW_OK) status = lw_write_layers(path, all, err);
    lw_layers_free(all);
    return status;
}

bool cli_ends_in(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}
