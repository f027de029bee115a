/* A command's flags, and the files that they name. */
#include <string.h>

#include "cli/command.h"
#include "io/read.h"

const char *cli_flag(const cli_call *call, const char *name) {
    const lw_option *given = lw_options_find(call->flags, name);
    return given ? given->value : NULL;
}

lw_status cli_require(const cli_call *call, const char *name, const char **value, lw_error *err) {
    *value = cli_flag(call, name);
    return *value ? LW_OK : lw_fail(err, LW_ERR_ARGUMENT, "%s needs --%s", call->title, name);
}

/* Other array settings, such as the test rows' labels, have rows of their own. */
static bool goes_with_rows(const char *flag) {
    return strcmp(flag, "groups") == 0 || strcmp(flag, "curriculum") == 0;
}

lw_status cli_read(cli_call *call, const char *const *names, int count, lw_layers **layers,
                   lw_array **labels, lw_error *err) {
    /* One place for each flag that is an array setting, then the labels, and the ids. */
    const lw_option *flags = call->flags->items;
    int last = (int)call->flags->count;
    lw_beside *beside = LW_NEW(&call->pool, lw_beside, last + 2);
    *layers = NULL;
    if (labels) *labels = NULL;
    if (!beside) return lw_fail_memory(err);
    for (int i = 0; i < last; i++) {
        if (!lw_settings_find(call->command.flags, flags[i].name)) beside[i].name = flags[i].value;
        beside[i].apart = !goes_with_rows(flags[i].name);
    }
    if (labels) beside[last].name = cli_flag(call, "labels");
    beside[last + 1].ids = true;

    lw_status status = lw_read_together(names, count, beside, last + 2, call->reading, layers, err);
    for (int i = 0; i < last; i++) {
        if (status == LW_OK && beside[i].array)
            status = lw_options_set_array(call->options, flags[i].name, beside[i].array, err);
        lw_array_free(beside[i].array);
    }
    if (labels) *labels = beside[last].array;
    lw_array_free(call->ids);
    call->ids = beside[last + 1].array;
    return status;
}

static void record_options(const lw_options *options, json_t *inputs, bool *failed) {
    for (int64_t i = 0; i < options->count; i++)
        lw_json_set(inputs, options->items[i].name, lw_json_string(options->items[i].value),
                    failed);
}

static json_t *list_operands(const cli_call *call, int first, int end, bool *failed) {
    json_t *list = json_array();
    for (int i = first; i < end; i++) lw_json_add(list, lw_json_string(call->operands[i]), failed);
    return list;
}

void cli_record_inputs(const cli_call *call, lw_result *result) {
    bool *failed = &result->failed, divided = cli_flag(call, "with");
    int end = call->operand_count, own = divided ? call->undivided : end;
    json_t *inputs = lw_json_set(result->settings, "inputs", json_object(), failed);
    lw_json_set(inputs, "command", lw_json_string(call->title), failed);
    lw_json_set(inputs, "operands", list_operands(call, 0, own, failed), failed);
    record_options(call->flags, inputs, failed);
    record_options(call->reading, inputs, failed);
    if (divided) lw_json_set(inputs, "with", list_operands(call, own, end, failed), failed);
}
