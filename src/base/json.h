/* Building JSON with Jansson, so that a failed allocation is noticed once, at the end. */
#ifndef LW_BASE_JSON_H
#define LW_BASE_JSON_H

#include <stdarg.h>
#include <stdbool.h>

#include <jansson.h>

#include <layerwise/status.h>

/* Null for NaN and infinity. */
json_t *lw_json_real(double value);
json_t *lw_json_reals(const double *values, int64_t count);

/* Null for NULL. Bytes that are not UTF-8 become U+FFFD. */
json_t *lw_json_string(const char *text);
json_t *lw_json_format(const char *format, ...) LW_PRINTF(1, 2);

/* Both take over `value` and return it, borrowed. If it or its container is NULL, or memory runs
 * out, they set `*failed` and return NULL. */
json_t *lw_json_set(json_t *object, const char *key, json_t *value, bool *failed);
json_t *lw_json_add(json_t *list, json_t *value, bool *failed);

/* Use these two for json_dumps and json_loads, which in Jansson 2.14 drop bytes and carry on when a
 * buffer cannot grow. The text is to be freed; it is NULL if `value` is, or memory runs out. */
char *lw_json_dump(const json_t *value, size_t flags);

/* Fails only for want of memory. Where `text` is NULL or no JSON, `*value` is NULL. */
lw_status lw_json_parse(const char *text, size_t length, size_t flags, json_t **value,
                        lw_error *err);

/* A number, or a boolean as 0 or 1; NaN for anything else. */
double lw_json_number(const json_t *value);

/* The value at a path of keys and indices, given as for printf: ("layers/%zu/name", i). NULL where
 * there is none. */
const json_t *lw_json_at(const json_t *json, const char *path, ...) LW_PRINTF(2, 3);
const json_t *lw_json_follow(const json_t *json, const char *path, va_list arguments)
    LW_PRINTF(2, 0);

#define lw_json_number_at(...) lw_json_number(lw_json_at(__VA_ARGS__))
#define lw_json_string_at(...) json_string_value(lw_json_at(__VA_ARGS__))

/* A loop that declares `index` and `item` and runs over `list`, which may be NULL. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LW_JSON_EACH(index, item, list)                                                            \
    for (size_t index = 0, once_##index = 1; once_##index; once_##index = 0)                       \
        for (const json_t *item; (item = json_array_get(list, index)); index++)
// NOLINTEND(bugprone-macro-parentheses)

static inline double lw_json_get(const json_t *object, const char *key) {
    return lw_json_number(json_object_get(object, key));
}

static inline const char *lw_json_get_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

#endif
