#include "base/settings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"

const lw_setting *lw_settings_find(const lw_setting *table, const char *name) {
    for (; table && table->name; table++) {
        const lw_setting *found = strcmp(table->name, name) == 0 ? table : NULL;
        if (table->kind == LW_SET_GROUP) found = lw_settings_find(table->group, name);
        if (found) return found;
    }
    return NULL;
}

static void find_nearest(const lw_setting *table, const char *name, const char **nearest,
                         int *least) {
    for (; table && table->name; table++) {
        int distance = lw_edit_distance(table->name, name);
        if (table->kind == LW_SET_GROUP) {
            find_nearest(table->group, name, nearest, least);
        } else if (distance < *least) {
            *least = distance;
            *nearest = table->name;
        }
    }
}

lw_status lw_settings_unknown(const lw_setting *const *tables, const char *name, lw_error *err) {
    const char *nearest = NULL;
    int least = 3;
    for (; *tables; tables++) find_nearest(*tables, name, &nearest, &least);
    if (!nearest) return lw_fail(err, LW_ERR_ARGUMENT, "unknown option --%s", name);
    return lw_fail(err, LW_ERR_ARGUMENT, "unknown option --%s; did you mean --%s?", name, nearest);
}

lw_status lw_settings_refuse_unknown(const lw_setting *const *tables, const lw_options *options,
                                     lw_error *err) {
    for (int64_t i = 0; options && i < options->count; i++) {
        const lw_setting *const *table = tables;
        while (*table && !lw_settings_find(*table, options->items[i].name)) table++;
        if (!*table) return lw_settings_unknown(tables, options->items[i].name, err);
    }
    return LW_OK;
}

/* The word at `index` of "a|b|c" and its length, or NULL past the end. */
static const char *word_at(const char *words, int index, size_t *length) {
    for (; words && index > 0; index--)
        if ((words = strchr(words, '|'))) words++;
    if (words) *length = strcspn(words, "|");
    return words;
}

/* Without regard to case, or to - against _. */
static bool is_spelled(const char *word, const char *given, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (strncasecmp(word + i, given + i, 1) != 0 &&
            !(strchr("-_", word[i]) && strchr("-_", given[i])))
            return false;
    return true;
}

static int find_word(const char *words, const char *given) {
    const char *word;
    size_t length = 0;
    for (int index = 0; (word = word_at(words, index, &length)); index++)
        if (strlen(given) == length && is_spelled(word, given, length)) return index;
    return -1;
}

static bool is_whole(const lw_setting *setting) {
    return setting->kind == LW_SET_INTEGER || setting->kind == LW_SET_INTEGERS;
}

static bool has_range(const lw_setting *setting) {
    return setting->low != 0 || setting->high != 0;
}

/* Reads one number that suits the setting, and moves `*text` past it and any blanks. */
static bool read_number(const lw_setting *setting, const char **text, double *value) {
    char *end;
    *value = lw_parse_real(*text, &end);
    if (end == *text || !isfinite(*value)) return false;
    *text = end + strspn(end, " \t");
    if (is_whole(setting) && (*value != floor(*value) || fabs(*value) >= 0x1p63)) return false;
    return !has_range(setting) || (*value >= setting->low && *value <= setting->high);
}

static bool read_integer(const lw_setting *setting, const char *text, int64_t *value) {
    *value = LW_ALL;
    if (strstr(setting->argument, "|all") && strcasecmp(text, "all") == 0) return true;
    const char *rest = text;
    double number;
    if (!read_number(setting, &rest, &number) || *rest) return false;
    /* A double rounds a long seed; it serves for spellings such as 1e6. */
    char *end;
    *value = strtoll(text, &end, 10);
    if (*end) *value = (int64_t)number;
    return true;
}

static bool read_list(const lw_setting *setting, const char *text, lw_list *list) {
    for (list->count = 0; *text && list->count < LW_LIST_LIMIT; text += *text == ',')
        if (!read_number(setting, &text, &list->values[list->count++])) return false;
    return list->count > 0 && !*text;
}

static bool read_value(const lw_setting *setting, const char *text, void *member) {
    switch (setting->kind) {
    case LW_SET_SWITCH: {
        int word = find_word("false|true|no|yes|0|1", text);
        *(bool *)member = word % 2 == 1;
        return word >= 0;
    }
    case LW_SET_INTEGER: return read_integer(setting, text, member);
    case LW_SET_REAL: return read_number(setting, &text, member) && !*text;
    case LW_SET_CHOICE: return (*(int *)member = find_word(setting->argument, text)) >= 0;
    case LW_SET_STRING: *(const char **)member = text; return true;
    case LW_SET_INTEGERS:
    case LW_SET_REALS: return read_list(setting, text, member);
    default: return false;
    }
}

static void leave_unset(const lw_setting *setting, void *member) {
    switch (setting->kind) {
    case LW_SET_SWITCH: *(bool *)member = false; break;
    case LW_SET_INTEGER: *(int64_t *)member = LW_UNSET; break;
    case LW_SET_REAL: *(double *)member = NAN; break;
    case LW_SET_CHOICE: *(int *)member = -1; break;
    case LW_SET_INTEGERS:
    case LW_SET_REALS: ((lw_list *)member)->count = 0; break;
    default: *(const void **)member = NULL;
    }
}

static lw_status refuse_value(const lw_setting *setting, const char *text, lw_error *err) {
    static const char *const wanted[] = {[LW_SET_SWITCH] = "true or false",
                                         [LW_SET_INTEGER] = "a whole number",
                                         [LW_SET_REAL] = "a number",
                                         [LW_SET_CHOICE] = "one of ",
                                         [LW_SET_STRING] = "text",
                                         [LW_SET_INTEGERS] =
                                             "up to 64 whole numbers, with commas between,",
                                         [LW_SET_REALS] = "up to 64 numbers, with commas between,",
                                         [LW_SET_ARRAY] = "an array"};
    char range[256] = "";
    if (setting->kind == LW_SET_CHOICE)
        snprintf(range, sizeof range, "%s", setting->argument);
    else if (has_range(setting) && isinf(setting->high))
        snprintf(range, sizeof range, " of at least %g", setting->low);
    else if (has_range(setting))
        snprintf(range, sizeof range, " from %g to %.10g", setting->low, setting->high);
    bool all = setting->kind == LW_SET_INTEGER && strstr(setting->argument, "|all");
    return lw_fail(err, LW_ERR_ARGUMENT, "--%s takes %s%s%s, not '%.100s'", setting->name,
                   wanted[setting->kind], range, all ? ", or 'all'" : "", text);
}

lw_status lw_settings_parse(const lw_setting *table, const lw_options *options, void *settings,
                            lw_error *err) {
    for (; table && table->name; table++) {
        void *member = (char *)settings + table->offset;
        const lw_option *given = lw_options_find(options, table->name);
        const char *text = given ? given->value : table->fallback;
        if (table->kind == LW_SET_GROUP) {
            LW_TRY(lw_settings_parse(table->group, options, member, err));
        } else if (given && given->array) {
            if (table->kind != LW_SET_ARRAY) return refuse_value(table, "an array", err);
            *(const lw_array **)member = given->array;
        } else if (!text) {
            leave_unset(table, member);
        } else if (!read_value(table, text, member)) {
            return refuse_value(table, text, err);
        }
    }
    return LW_OK;
}

static json_t *json_of_list(const lw_setting *setting, const lw_list *list, bool *failed) {
    if (list->count == 0) return json_null();
    if (!is_whole(setting)) return lw_json_reals(list->values, list->count);
    json_t *items = json_array();
    for (int i = 0; i < list->count; i++)
        lw_json_add(items, json_integer((json_int_t)list->values[i]), failed);
    return items;
}

static json_t *json_of_value(const lw_setting *setting, const void *member, bool *failed) {
    switch (setting->kind) {
    case LW_SET_SWITCH: return json_boolean(*(const bool *)member);
    case LW_SET_INTEGER: {
        int64_t value = *(const int64_t *)member;
        if (value == LW_UNSET) return json_null();
        return value == LW_ALL ? json_string("all") : json_integer(value);
    }
    case LW_SET_REAL: return lw_json_real(*(const double *)member);
    case LW_SET_CHOICE: {
        size_t length = 0;
        int index = *(const int *)member;
        const char *word = index < 0 ? NULL : word_at(setting->argument, index, &length);
        return word ? json_stringn(word, length) : json_null();
    }
    case LW_SET_STRING: return lw_json_string(*(const char *const *)member);
    case LW_SET_ARRAY: {
        const lw_array *array = *(const lw_array *const *)member;
        return array ? lw_json_string(lw_array_title(array, "(in memory)").text) : json_null();
    }
    default: return json_of_list(setting, member, failed);
    }
}

void lw_settings_record(const lw_setting *table, const void *settings, json_t *object,
                        bool *failed) {
    for (; table && table->name; table++) {
        const void *member = (const char *)settings + table->offset;
        char key[64];
        snprintf(key, sizeof key, "%s", table->name);
        for (char *at = key; (at = strchr(at, '-'));) *at = '_';
        if (table->kind == LW_SET_GROUP)
            lw_settings_record(table->group, member, object, failed);
        else
            lw_json_set(object, key, json_of_value(table, member, failed), failed);
    }
}
