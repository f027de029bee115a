#include "io/formats/unicode.h"

#include <string.h>

#include "base/text.h"

enum { REPLACEMENT = 0xfffd };

int lw_utf8_encode(uint32_t point, char *out) {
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
