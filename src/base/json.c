#include "base/json.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

json_t *lw_json_real(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *lw_json_reals(const double *values, int64_t count) {
    json_t *list = json_array();
    bool failed = false;
    for (int64_t i = 0; i < count; i++) lw_json_add(list, lw_json_real(values[i]), &failed);
    if (!failed) return list;
    json_decref(list);
    return NULL;
}

json_t *lw_json_string(const char *text) {
    if (!text) return json_null();
    LW_LOCAL_TEXT(valid);
    lw_text_append(&valid, "", 0);
    while (*text) {
        int length = lw_utf8_length(text);
        lw_text_append(&valid, length ? text : "\xef\xbf\xbd", length ? length : 3);
        text += length ? length : 1;
    }
    return valid.failed ? NULL : json_string(valid.data);
}

json_t *lw_json_format(const char *format, ...) {
    LW_LOCAL_TEXT(text);
    LW_TEXT_FROM_ARGUMENTS(&text, format);
    return text.failed ? NULL : lw_json_string(text.data);
}

json_t *lw_json_set(json_t *object, const char *key, json_t *value, bool *failed) {
    if (json_object_set_new(object, key, value) == 0) return value;
    *failed = true;
    return NULL;
}

json_t *lw_json_add(json_t *list, json_t *value, bool *failed) {
    if (json_array_append_new(list, value) == 0) return value;
    *failed = true;
    return NULL;
}

static int append(const char *bytes, size_t length, void *text) {
    lw_text_append(text, bytes, (int64_t)length);
    return 0;
}

char *lw_json_dump(const json_t *value, size_t flags) {
    lw_text text = {0};
    if (json_dump_callback(value, append, &text, flags) == 0 && !text.failed) return text.data;
    free(text.data);
    return NULL;
}

typedef struct {
    const char *next, *filler_end, *end;
} parser_input;

/* Stops short of the filler's closing quote if the parser has found no room for the filler. */
static size_t feed_parser(void *buffer, size_t room, void *data) {
    parser_input *from = data;
    if (from->next == from->filler_end && errno == ENOMEM) return 0;
    const char *stop = from->next < from->filler_end ? from->filler_end : from->end;
    size_t count = LW_MIN(room, (size_t)(stop - from->next));
    memcpy(buffer, from->next, count);
    from->next += count;
    return count;
}

/* The parser keeps one buffer for all tokens, and overruns the heap if that cannot grow for a
 * closing quote. So it reads ["   ",TEXT], with a filler longer than any token. The buffer doubles
 * for the filler's last blank, and never again. */
lw_status lw_json_parse(const char *text, size_t length, size_t flags, json_t **value,
                        lw_error *err) {
    *value = NULL;
    if (!text) return LW_OK;
    int64_t filler = 16;
    while (filler <= (int64_t)length) filler *= 2;
    LW_LOCAL_TEXT(whole);
    lw_text_format(&whole, "[\"%*s\",", (int)LW_MIN(filler - 1, INT_MAX), "");
    lw_text_append(&whole, text, (int64_t)length);
    lw_text_append(&whole, "]", 1);
    if (whole.failed) return lw_fail_memory(err);
    parser_input from = {whole.data, whole.data + 1 + filler, whole.data + whole.length};
    errno = 0;
    json_t *pair = json_load_callback(feed_parser, &from, flags, NULL);
    bool failed = !pair && errno == ENOMEM;
    if (json_array_size(pair) == 2) *value = json_incref(json_array_get(pair, 1));
    json_decref(pair);
    return failed ? lw_fail_memory(err) : LW_OK;
}

double lw_json_number(const json_t *value) {
    if (json_is_boolean(value)) return json_is_true(value);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const json_t *lw_json_follow(const json_t *json, const char *path, va_list arguments) {
    char steps[1024], *rest = NULL;
    vsnprintf(steps, sizeof steps, path, arguments);
    for (char *step = strtok_r(steps, "/", &rest); step; step = strtok_r(NULL, "/", &rest)) {
        char *end;
        size_t index = strtoul(step, &end, 10);
        json = json_is_array(json) && !*end ? json_array_get(json, index)
                                            : json_object_get(json, step);
    }
    return json;
}

const json_t *lw_json_at(const json_t *json, const char *path, ...) {
    va_list arguments;
    va_start(arguments, path);
    const json_t *value = lw_json_follow(json, path, arguments);
    va_end(arguments);
    return value;
}
