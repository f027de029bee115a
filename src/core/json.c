#include "core/json.h"

#include <math.h>
#include <stdlib.h>

#include "core/text.h"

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
    lw_text valid = {0};
    lw_text_append(&valid, "", 0);
    while (*text) {
        int length = lw_utf8_length(text);
        lw_text_append(&valid, length ? text : "\xef\xbf\xbd", length ? length : 3);
        text += length ? length : 1;
    }
    json_t *string = valid.failed ? NULL : json_string(valid.data);
    free(valid.data);
    return string;
}

json_t *lw_json_format(const char *format, ...) {
    lw_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    lw_text_vformat(&text, format, arguments);
    va_end(arguments);
    json_t *string = text.failed ? NULL : lw_json_string(text.data);
    free(text.data);
    return string;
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

double lw_json_number(const json_t *value) {
    if (json_is_boolean(value)) return json_is_true(value);
    return json_is_number(value) ? json_number_value(value) : NAN;
}
