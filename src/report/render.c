/* A result as JSON or as text. */
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "report/kind.h"

#define ENTRY(name) extern const lw_report_kind lw_report_##name;
#include "report_kinds.inc"
#undef ENTRY

const lw_report_kind *lw_report_kind_of(const lw_result *result) {
#define ENTRY(name)                                                                                \
    if (strcmp(result->kind, #name) == 0) return &lw_report_##name;
#include "report_kinds.inc"
#undef ENTRY
    return NULL;
}

static int append_json(const char *bytes, size_t length, void *text) {
    lw_text_append(text, bytes, (int64_t)length);
    return 0;
}

static void render_text(const lw_result *result, lw_text *out) {
    const lw_report_kind *kind = lw_report_kind_of(result);
    lw_text_append(out, "", 0);
    for (size_t i = 0; i < json_array_size(result->notes); i++) {
        lw_text_format(out, "note: ");
        lw_text_printable(out, json_string_value(json_array_get(result->notes, i)));
        lw_text_format(out, "\n");
    }
    if (kind && kind->text) kind->text(result, out);
}

lw_status lw_result_render(const lw_result *result, const char *format, char **text,
                           lw_error *err) {
    lw_text out = {0};
    *text = NULL;
    if (strcmp(format, "json") == 0) {
        if (json_dump_callback(result->json, append_json, &out, JSON_ENSURE_ASCII) != 0)
            out.failed = true;
        lw_text_format(&out, "\n");
    } else if (strcmp(format, "text") == 0) {
        render_text(result, &out);
    } else {
        return lw_fail(err, LW_ERR_ARGUMENT, "a result is rendered as 'json' or 'text', not '%s'",
                       format);
    }
    if (out.failed) {
        free(out.data);
        return lw_fail_memory(err);
    }
    *text = out.data;
    return LW_OK;
}

void lw_text_free(char *text) {
    free(text);
}
