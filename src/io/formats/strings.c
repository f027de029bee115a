#include "io/formats/strings.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "io/bytes.h"
#include "io/formats/unicode.h"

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
    uint64_t (*unit_at)(const void *, int) = big_endian ? lw_big_endian : lw_little_endian;
    for (int64_t i = 0; i < length; i++) {
        uint32_t point = unit_at(units + i * stride, size);
        if (point == 0) break;
        if (size == 2 && point >> 10 == 0x36 && i + 1 < length)
            point = 0x10000 + ((point & 0x3ff) << 10 | (unit_at(units + ++i * stride, 2) & 0x3ff));
        char encoded[4];
        lw_text_append(&strings->all, encoded, lw_utf8_encode(point, encoded));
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
