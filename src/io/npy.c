#include "io/npy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "io/format.h"

static const char MAGIC[] = "\x93NUMPY";

/* What follows a key of the header's Python dictionary, or "". */
static const char *value_of(const char *dictionary, const char *key) {
    const char *at = strstr(dictionary, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static const struct {
    const char *code;
    lw_type type;
} types[] = {{"f4", LW_FLOAT32}, {"f8", LW_FLOAT64}, {"f2", LW_FLOAT16}, {"i1", LW_INT8},
             {"i2", LW_INT16},   {"i4", LW_INT32},   {"i8", LW_INT64},   {"u1", LW_UINT8},
             {"u2", LW_UINT16},  {"u4", LW_UINT32},  {"u8", LW_UINT64},  {"b1", LW_BOOL}};

const char *lw_npy_code(lw_type type) {
    int i = 0;
    while (types[i].type != type) i++;
    return types[i].code;
}

static bool parse_type(const char *text, lw_npy_header *header) {
    if (!*text || !strchr("<>|=", *text)) return false;
    header->swapped = *text == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
    for (int64_t i = 0; i < LW_COUNT(types); i++) {
        header->type = types[i].type;
        if (strncmp(text + 1, types[i].code, 2) == 0 && !isdigit((unsigned char)text[3]))
            return true;
    }
    return false;
}

static bool parse_shape(const char *text, lw_npy_header *header) {
    if (*text++ != '(') return false;
    for (text += strspn(text, " "); *text != ')'; text += strspn(text, "L, ")) {
        if (!isdigit((unsigned char)*text) || header->axes == LW_MAX_AXES) return false;
        char *end;
        header->shape[header->axes++] = strtoll(text, &end, 10);
        text = end;
    }
    return true;
}

static lw_status parse_dictionary(const char *text, const char *file, lw_npy_header *header,
                                  lw_error *err) {
    const char *type = value_of(text, "descr"), *order = value_of(text, "fortran_order");
    header->fortran = *order == 'T';
    if (!*type || !*order || !parse_shape(value_of(text, "shape"), header))
        return lw_fail_in(err, LW_ERR_FORMAT, file, "the npy header is damaged");
    if (!parse_type(type, header))
        return lw_fail_in(err, LW_ERR_FORMAT, file,
                          "elements of type '%.*s' are not real numbers; save the array as float32",
                          (int)LW_MIN(strcspn(type, "'\""), 32), type);
    return LW_OK;
}

lw_status lw_npy_parse(const char *data, int64_t size, const char *file, lw_npy_header *header,
                       lw_error *err) {
    *header = (lw_npy_header){0};
    if (size < 12 || memcmp(data, MAGIC, 6) != 0)
        return lw_fail_in(err, LW_ERR_FORMAT, file, "the npy header is truncated or missing");
    int width = data[6] == 1 ? 2 : 4;
    int64_t length = (int64_t)lw_little_endian(data + 8, width);
    header->length = 8 + width + length;
    if (header->length > LW_MIN(size, LW_NPY_HEADER_LIMIT))
        return lw_fail_in(err, LW_ERR_FORMAT, file,
                          "the npy header is truncated, or longer than 64 kB");
    char *text = strndup(data + 8 + width, length);
    if (!text) return lw_fail_memory(err);
    lw_status status = parse_dictionary(text, file, header, err);
    free(text);
    return status;
}

void lw_npy_arrange(const lw_npy_header *header, lw_array *array) {
    array->swapped = header->swapped;
    if (header->fortran) lw_array_use_fortran_order(array);
}

static bool recognises(const lw_array *bytes) {
    return lw_bytes_start_with(bytes, MAGIC, 6);
}

static lw_status read_npy(const lw_array *bytes, lw_layers *entries, lw_error *err) {
    lw_npy_header header;
    lw_array *array;
    LW_TRY(lw_npy_parse(bytes->data, bytes->rows, bytes->file, &header, err));
    LW_TRY(
        lw_bytes_view(bytes, header.length, header.type, header.axes, header.shape, &array, err));
    lw_npy_arrange(&header, array);
    return lw_layers_take(entries, "", array, err);
}

const lw_format lw_format_npy = {recognises, read_npy};
