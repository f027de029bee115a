#include "report/markup.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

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

void lw_markup_short(lw_text *out, const char *text, int most) {
    LW_LOCAL_TEXT(shown);
    lw_text_printable(&shown, text ? text : "");
    out->failed |= shown.failed;
    if (shown.failed) return;
    int length = lw_markup_length(shown.data);
    int64_t tail = 0;
    if (length > most) {
        /* Names of layers differ at their ends, so the end gets the larger share. */
        int head = most / 3;
        tail = offset_of(shown.data, length - (most - head - 1));
        escape(out, shown.data, offset_of(shown.data, head));
        lw_text_format(out, "…");
    }
    escape(out, shown.data + tail, shown.length - tail);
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
