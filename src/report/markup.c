#include "report/markup.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { KEPT_DIGITS = 5 };

static void escape(lw_text *out, const char *text, int64_t length) {
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    for (int64_t i = 0; i < length; i++) {
        const char *found = strchr(special, text[i]);
        /* XML forbids U+FFFE and U+FFFF, which are well-formed UTF-8. */
        if (strncmp(text + i, "\xef\xbf\xbe", 3) == 0 ||
            strncmp(text + i, "\xef\xbf\xbf", 3) == 0) {
            lw_text_append(out, "\xef\xbf\xbd", 3);
            i += 2;
        } else if (found) {
            const char *entity = entities[found - special];
            lw_text_append(out, entity, (int64_t)strlen(entity));
        } else {
            lw_text_append(out, text + i, 1);
        }
    }
}

int lw_markup_length(const char *text) {
    int length = 0;
    for (; text && *text; text++) length += (*text & 0xc0) != 0x80;
    return length;
}

static int64_t offset_of(const char *text, int characters) {
    const char *at = text;
    while (characters-- > 0) at += lw_utf8_length(at);
    return at - text;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Appends the last numbers between `from` and `to`, as "3.22", and returns their length. */
static int add_numbers(lw_text *out, const char *from, const char *to) {
    char numbers[KEPT_DIGITS];
    int start = KEPT_DIGITS;
    for (const char *end = to; end > from; end--) {
        if (!is_digit(end[-1])) continue;
        const char *first = end - 1;
        while (first > from && is_digit(first[-1])) first--;
        bool joined = start < KEPT_DIGITS;
        if (end - first + joined > start) break;
        if (joined) numbers[--start] = '.';
        start -= (int)(end - first);
        memcpy(numbers + start, first, end - first);
        end = first + 1;
    }
    lw_text_append(out, numbers + start, KEPT_DIGITS - start);
    return KEPT_DIGITS - start;
}

/* Names of layers differ in their numbers and at their ends, so those are kept. */
static void shorten(lw_text *out, const char *text, int length, int most) {
    const char *head = text + offset_of(text, most / 4), *tail = head;
    while (head > text && is_digit(head[-1]) && is_digit(*head)) head--;
    escape(out, text, head - text);
    lw_text_format(out, "…");
    int room = most - most / 4 - 1;
    if (room > 2 * KEPT_DIGITS) {
        tail = text + offset_of(text, length - (room - KEPT_DIGITS - 1));
        while (is_digit(tail[-1]) && is_digit(*tail)) tail++;
    }
    if (add_numbers(out, head, tail) > 0)
        lw_text_format(out, "…");
    else
        tail = text + offset_of(text, length - LW_MAX(room, 0));
    escape(out, tail, (int64_t)strlen(tail));
}

void lw_markup_short(lw_text *out, const char *text, int most) {
    LW_LOCAL_TEXT(shown);
    lw_text_printable(&shown, text ? text : "");
    out->failed |= shown.failed;
    if (shown.failed) return;
    int length = lw_markup_length(shown.data);
    if (length > most)
        shorten(out, shown.data, length, most);
    else
        escape(out, shown.data, shown.length);
}

void lw_markup_text(lw_text *out, const char *text) {
    lw_markup_short(out, text, INT32_MAX);
}

void lw_markup_attribute(lw_text *out, const char *name, const char *value) {
    if (!value) return;
    lw_text_format(out, " %s=\"", name);
    lw_markup_text(out, value);
    lw_text_format(out, "\"");
}

void lw_markup_numbers(lw_text *out, const char *name, const double *values, int64_t count) {
    if (!values) return;
    lw_text_format(out, " %s=\"", name);
    for (int64_t i = 0; i < count; i++) {
        bool large = values[i] >= 1e3 && values[i] < 1e9;
        lw_text_format(out, large ? "%s%.9g" : "%s%.4g", i ? " " : "", values[i]);
    }
    lw_text_format(out, "\"");
}

void lw_markup_strings(lw_text *out, const char *name, const char *const *strings, int64_t count) {
    if (!strings) return;
    json_t *list = json_array();
    for (int64_t i = 0; i < count; i++) lw_json_add(list, lw_json_string(strings[i]), &out->failed);
    char *text = lw_json_dump(list, JSON_COMPACT | JSON_ENSURE_ASCII);
    out->failed |= !text;
    lw_markup_attribute(out, name, text);
    free(text);
    json_decref(list);
}

/* RFC 4648. */
void lw_markup_base64(lw_text *out, const void *bytes, int64_t length) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const unsigned char *in = bytes;
    for (int64_t i = 0; i < length; i += 3) {
        int taken = (int)LW_MIN(3, length - i);
        uint32_t bits = 0;
        char group[4] = {'=', '=', '=', '='};
        for (int j = 0; j < taken; j++) bits |= (uint32_t)in[i + j] << (16 - 8 * j);
        for (int j = 0; j <= taken; j++) group[j] = digits[(bits >> (18 - 6 * j)) & 63];
        lw_text_append(out, group, 4);
    }
}
