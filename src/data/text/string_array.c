#include "data/text/string_array.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { REPLACEMENT = 0xfffd };

/* Up to four bytes (RFC 3629). What is no character becomes U+FFFD. */
static int encode_utf8(uint32_t point, char *out) {
    if (point > 0x10ffff || (point >= 0xd800 && point < 0xe000)) point = REPLACEMENT;
    int length = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    for (int i = length - 1; i > 0; i--, point >>= 6) out[i] = (char)(0x80 | (point & 0x3f));
    out[0] = (char)(length == 1 ? point : (0xff00U >> length) | point);
    return length;
}

void lw_utf32_encode(const char *text, char *out, int64_t count) {
    memset(out, 0, 4 * count);
    for (; text && *text && count > 0; count--, out += 4) {
        int length = lw_utf8_length(text);
        uint32_t point =
            length ? (uint8_t)*text & (length == 1 ? 0x7f : 0x7f >> length) : REPLACEMENT;
        for (int i = 1; i < length; i++) point = point << 6 | (text[i] & 0x3f);
        for (int byte = 0; byte < 3; byte++) out[byte] = (char)(point >> 8 * byte);
        text += length ? length : 1;
    }
}

static void end_string(lw_text *all) {
    while (all->length && all->data[all->length - 1] == ' ') all->length--;
    lw_text_append(all, "", 1);
}

void lw_strings_add(lw_strings *strings, const char *text, int64_t length) {
    if (text) lw_text_append(&strings->all, text, (int64_t)strnlen(text, length));
    end_string(&strings->all);
}

void lw_strings_add_wide(lw_strings *strings, const char *units, int64_t length, int size,
                         int64_t stride, bool big_endian) {

    for (int64_t i = 0; i < length; i++) {
        uint32_t point = lw_unsigned_at(units + i * stride, size, big_endian);
        if (point == 0) break;
        if (size == 2 && point >> 10 == 0x36 && i + 1 < length)
            point = 0x10000 + ((point & 0x3ff) << 10 |
                               (lw_unsigned_at(units + ++i * stride, 2, big_endian) & 0x3ff));
        char encoded[4];
        lw_text_append(&strings->all, encoded, encode_utf8(point, encoded));
    }
    end_string(&strings->all);
}

lw_status lw_strings_finish(lw_strings *strings, int axes, const int64_t *shape, lw_array **array,
                            lw_error *err) {
    lw_text all = strings->all;
    *strings = (lw_strings){0};
    void *data = NULL;
    lw_status status =
        all.failed ? lw_fail_memory(err) : lw_array_create(LW_TEXT, axes, shape, array, &data, err);
    if (status != LW_OK) {
        free(all.data);
        return status;
    }
    const char **items = data, *next = all.data;
    for (int64_t i = 0; i < (*array)->rows * (*array)->columns; i++, next += strlen(next) + 1)
        items[i] = *next ? next : NULL;
    (*array)->context = all.data;
    (*array)->release = free;
    return LW_OK;
}
