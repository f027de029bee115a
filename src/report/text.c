#include "report/text.h"

#include <string.h>

enum { LONGEST_LIST = 16 };

void lw_report_line(lw_text *out, const char *format, ...) {
    LW_LOCAL_TEXT(line);
    LW_TEXT_FROM_ARGUMENTS(&line, format);
    lw_text_printable(out, line.failed ? "" : line.data);
    lw_text_format(out, "\n");
    out->failed |= line.failed;
}

void lw_report_sentences(const char *prefix, const json_t *sentences, lw_text *out) {
    LW_JSON_EACH(i, sentence, sentences)
        lw_report_line(out, "%s: %s", prefix, json_string_value(sentence));
}

void lw_report_as_code(void (*print)(const lw_result *, lw_text *), const lw_result *result,
                       lw_page *page) {
    LW_LOCAL_TEXT(text);
    print(result, &text);
    lw_page_code(page, text.data ? text.data : "");
    page->body.failed |= text.failed;
}

void lw_report_architecture(const lw_result *result, lw_text *out) {
    double parameters = lw_json_get(result->json, "parameters");
    lw_text_format(out, "%s: %.0f", lw_json_get_string(result->json, "kind"),
                   lw_json_get(result->json, "features"));
    LW_JSON_EACH(i, layer, json_object_get(result->json, "layers"))
        lw_text_format(out, " → %.0f", lw_json_get(layer, "features"));
    if (parameters > 0) lw_text_format(out, ", %.0f parameters", parameters);
    lw_text_format(out, "\n");
}

void lw_report_value(const json_t *value, const char *separator, lw_text *out) {
    if (json_is_string(value))
        lw_text_printable(out, json_string_value(value));
    else if (json_is_boolean(value))
        lw_text_format(out, json_is_true(value) ? "yes" : "no");
    else if (json_is_integer(value))
        lw_text_format(out, "%lld", json_integer_value(value));
    else if (json_is_real(value))
        lw_text_format(out, "%.6g", json_real_value(value));
    else if (!json_is_array(value))
        lw_text_format(out, "-");
    LW_JSON_EACH(i, item, value) {
        if (i > 0) lw_text_format(out, "%s", separator);
        lw_report_value(item, separator, out);
    }
}

static bool is_shown_elsewhere(const char *key) {
    static const char *const keys[] = {
        "format",           "version", "notes",   "kind",    "features",  "layers",
        "parameters",       "task",    "classes", "rows",    "count",     "steps",
        "steps_per_second", "seconds", "history", "tensors", "kept_rows", "labels_read_as",
        "written"};
    for (int i = 0; i < LW_COUNT(keys); i++)
        if (strcmp(key, keys[i]) == 0) return true;
    return false;
}

void lw_report_figures(const lw_result *result, lw_text *out) {
    const char *key;
    json_t *value;
    json_object_foreach(result->json, key, value) {
        const json_t *first = json_array_get(value, 0);
        if (is_shown_elsewhere(key) || json_is_object(value) || json_is_object(first) ||
            json_is_array(first) || json_array_size(value) > LONGEST_LIST)
            continue;
        for (const char *at = key; *at; at++) lw_text_append(out, *at == '_' ? " " : at, 1);
        lw_text_format(out, ": ");
        lw_report_value(value, ",", out);
        lw_text_format(out, "\n");
    }
    lw_report_written(result, out);
}

void lw_report_written(const lw_result *result, lw_text *out) {
    const char *path = lw_json_get_string(result->json, "written");
    if (path) lw_report_line(out, "wrote %s", path);
}
