/* A result as JSON, as text or as a page, in memory or in a file. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "io/write/output.h"
#include "io/write/write.h"
#include "report/text.h"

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

void lw_report_notes(const lw_result *result, lw_text *out) {
    const lw_report_kind *kind = lw_report_kind_of(result);
    lw_text_append(out, "", 0);
    lw_report_sentences("note", result->notes, out);
    /* Data has no place for warnings, which other texts show themselves. */
    if (kind && kind->text_is_data)
        lw_report_sentences("warning", json_object_get(result->json, "warnings"), out);
}

static void add_settings(const json_t *settings, lw_table *table) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)settings, key, value) {
        if (json_is_null(value)) continue;
        if (json_is_object(value)) {
            add_settings(value, table);
            continue;
        }
        char *text = lw_json_dump(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
        const char *shown = json_is_string(value) ? json_string_value(value) : text;
        table->failed |= !text;
        lw_table_cell(table, "%s", key);
        lw_table_cell(table, "%s", shown ? shown : "");
        free(text);
    }
}

static void make_page(const lw_result *result, lw_page *page) {
    const lw_report_kind *kind = lw_report_kind_of(result);
    if (kind && kind->page)
        kind->page(result, page);
    else if (kind)
        lw_report_as_code(kind->text, result, page);
    lw_page_heading(page, "Settings");
    LW_JSON_EACH(i, note, result->notes) lw_page_item(page, "%s", json_string_value(note));
    lw_table table = {.alignment = "ll"};
    lw_table_header(&table, "setting|value");
    add_settings(result->settings, &table);
    lw_page_table(page, table, "settings");
}

/* "html" is the whole page; "svg" and "csv" are its first figure and its first table. */
static lw_status render_page(const lw_result *result, const char *format, lw_text *out,
                             lw_error *err) {
    lw_page page = {0};
    make_page(result, &page);
    if (strcmp(format, "html") == 0) lw_page_finish(&page, out);
    for (int64_t i = 0; i < page.count && !out->data; i++)
        if (strcmp(strrchr(page.parts[i].name, '.') + 1, format) == 0)
            lw_text_append(out, page.parts[i].content.data, page.parts[i].content.length);
    out->failed |= page.body.failed || page.pool.failed;
    lw_page_free(&page);
    return out->data || out->failed ? LW_OK
                                    : lw_fail(err, LW_ERR_ARGUMENT, "this result has no figure");
}

lw_status lw_result_render(const lw_result *result, const char *format, char **text,
                           lw_error *err) {
    lw_text out = {0};
    *text = NULL;
    if (strcmp(format, "json") == 0) {
        char *json = lw_json_dump(result->json, JSON_ENSURE_ASCII);
        if (!json) return lw_fail_memory(err);
        int64_t length = (int64_t)strlen(json);
        out = (lw_text){json, length, length + 1};
        lw_text_format(&out, "\n");
    } else if (strcmp(format, "text") == 0) {
        const lw_report_kind *kind = lw_report_kind_of(result);
        lw_report_notes(result, &out);
        if (kind) kind->text(result, &out);
    } else if (strcmp(format, "html") == 0 || strcmp(format, "svg") == 0 ||
               strcmp(format, "csv") == 0) {
        LW_TRY(render_page(result, format, &out, err));
    } else {
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "a result is rendered as json, text, html, svg or csv, not '%s'", format);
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

static const char *format_of(const char *path) {
    static const char *const formats[][2] = {
        {".html", "html"}, {".htm", "html"}, {".json", "json"},  {".txt", "text"},
        {".svg", "svg"},   {".csv", "csv"},  {".npz", "arrays"}, {".safetensors", "arrays"}};
    const char *extension = strrchr(path, '.');
    for (int i = 0; extension && i < LW_COUNT(formats); i++)
        if (strcasecmp(extension, formats[i][0]) == 0) return formats[i][1];
    return NULL;
}

static lw_status refuse_extension(const char *path, lw_error *err) {
    return lw_fail_in(err, LW_ERR_ARGUMENT, path,
                      "the name of a report must end in .html, .json, .txt, .svg (the main "
                      "figure), .csv (the main table), or .npz or .safetensors (the arrays)");
}

lw_status lw_report_check(const char *path, lw_error *err) {
    return format_of(path) ? lw_output_check(path, err) : refuse_extension(path, err);
}

lw_status lw_result_save(const lw_result *result, const char *path, lw_error *err) {
    const char *format = format_of(path);
    if (!format) return refuse_extension(path, err);
    if (strcmp(format, "arrays") == 0)
        return result->arrays->count > 0
                   ? lw_write_layers(path, result->arrays, err)
                   : lw_fail_in(err, LW_ERR_ARGUMENT, path, "this result has no arrays to save");
    char *text;
    LW_TRY(lw_result_render(result, format, &text, err));
    lw_status status = lw_output_write(path, text, (int64_t)strlen(text), err);
    free(text);
    return status;
}
