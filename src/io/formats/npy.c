#include "io/formats/npy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "data/text/string_array.h"
#include "io/formats/contents.h"

static const char MAGIC[] = "\x93NUMPY";

static const char *const codes[] = {
    [LW_FLOAT32] = "f4", [LW_FLOAT64] = "f8", [LW_FLOAT16] = "f2", [LW_BFLOAT16] = "",
    [LW_INT8] = "i1",    [LW_INT16] = "i2",   [LW_INT32] = "i4",   [LW_INT64] = "i8",
    [LW_UINT8] = "u1",   [LW_UINT16] = "u2",  [LW_UINT32] = "u4",  [LW_UINT64] = "u8",
    [LW_BOOL] = "b1"};

const char *lw_npy_code(lw_type type) {
    return codes[type];
}

/* What follows a key of the header's Python dictionary, or "". */
static const char *value_of(const char *dictionary, const char *key) {
    const char *at = strstr(dictionary, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static const char *refusal_for(char kind) {
    switch (kind) {
    case 'O':
        return "holds pickled Python objects, which can run code. If you trust it, load it in "
               "Python with a = numpy.load(FILE, allow_pickle=True), and then: "
               "numpy.save('converted.npy', numpy.array(a.tolist())), or for a dictionary "
               "numpy.savez('converted.npz', **a.item())";
    case 'c': return "holds complex numbers; save abs(a), or numpy.stack([a.real, a.imag], -1)";
    case '[': return "holds records; save its fields as arrays of their own, with numpy.savez";
    default: return "holds neither real numbers nor strings; save a.astype('float32')";
    }
}

static void parse_type(const char *text, lw_npy_header *header) {
    header->swapped = *text == (LW_BIG_ENDIAN_HOST ? '<' : '>');
    text += strspn(text, "<>|=");
    char kind = header->kind = *text;
    int64_t size = kind && isdigit((unsigned char)text[1]) ? strtoll(text + 1, NULL, 10) : 0;
    header->element_size = kind == 'U' ? lw_product(size, 4) : size;
    for (int type = 0; type < LW_COUNT(codes); type++) {
        header->type = type;
        if (kind && codes[type][0] == kind && lw_type_size(type) == size) return;
    }
    bool text_type = (kind == 'U' || kind == 'S') && size > 0;
    header->type = text_type ? LW_TEXT : LW_FLOAT64;
    header->converted = true;
    if (!text_type && !(kind == 'f' && size == sizeof(long double)))
        header->refusal = refusal_for(kind);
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

lw_status lw_npy_parse(const char *data, int64_t size, lw_npy_header *header, lw_error *err) {
    *header = (lw_npy_header){0};
    if (size < 12 || memcmp(data, MAGIC, 6) != 0)
        return lw_fail_format(err, "the npy header is truncated or missing");
    int width = data[6] == 1 ? 2 : 4;
    int64_t length = (int64_t)lw_unsigned_at(data + 8, width, false);
    header->length = 8 + width + length;
    if (header->length > LW_MIN(size, LW_NPY_HEADER_LIMIT))
        return lw_fail_format(err, "the npy header is truncated, or longer than 64 kB");
    LW_LOCAL_POOL(pool);
    const char *text = lw_pool_format(&pool, "%.*s", (int)length, data + 8 + width);
    if (!text) return lw_fail_memory(err);
    const char *type = value_of(text, "descr"), *order = value_of(text, "fortran_order");
    header->fortran = *order == 'T';
    parse_type(type, header);
    if (*type && *order && header->refusal) return LW_OK;
    if (!*type || !*order || !parse_shape(value_of(text, "shape"), header))
        return lw_fail_format(err, "the npy header is damaged, or has more than %d axes",
                              LW_MAX_AXES);
    header->data_size = header->element_size;
    for (int axis = 0; axis < header->axes; axis++)
        header->data_size = lw_product(header->data_size, header->shape[axis]);
    if (header->data_size >= 0) return LW_OK;
    return lw_fail_format(err, "the npy header is damaged: its shape is too large to address");
}

void lw_npy_arrange(const lw_npy_header *header, lw_array *array) {
    array->swapped = header->swapped && !header->converted;
    if (header->fortran) lw_array_use_fortran_order(array);
}

static lw_status convert_text(const lw_npy_header *header, const char *data, lw_array **array,
                              lw_error *err) {
    lw_strings strings = {0};
    int64_t size = header->element_size;
    for (int64_t at = 0; at < header->data_size; at += size) {
        if (header->kind == 'S')
            lw_strings_add(&strings, data + at, size);
        else
            lw_strings_add_wide(&strings, data + at, size / 4, 4, 4,
                                header->swapped != LW_BIG_ENDIAN_HOST);
    }
    return lw_strings_finish(&strings, header->axes, header->shape, array, err);
}

static lw_status convert_long_doubles(const lw_npy_header *header, const char *data,
                                      lw_array **array, lw_error *err) {
    void *out;
    LW_TRY(lw_array_create(LW_FLOAT64, header->axes, header->shape, array, &out, err));
    for (int64_t i = 0; i < (*array)->rows * (*array)->columns; i++) {
        long double value = 0;
        for (size_t byte = 0; byte < sizeof value; byte++)
            ((char *)&value)[header->swapped ? sizeof value - 1 - byte : byte] = *data++;
        ((double *)out)[i] = (double)value;
    }
    return LW_OK;
}

lw_status lw_npy_array(const lw_npy_header *header, const lw_array *bytes, int64_t offset,
                       lw_array **array, lw_error *err) {
    LW_TRY(lw_bytes_check(bytes, offset, header->data_size, err));
    const char *data = (const char *)bytes->data + offset;
    if (!header->converted)
        LW_TRY(lw_bytes_view(bytes, offset, header->type, header->axes, header->shape, array, err));
    else if (header->type == LW_TEXT)
        LW_TRY(convert_text(header, data, array, err));
    else
        LW_TRY(convert_long_doubles(header, data, array, err));
    lw_npy_arrange(header, *array);
    return LW_OK;
}

static bool recognises(const lw_array *bytes) {
    return lw_bytes_start_with(bytes, MAGIC, 6);
}

static lw_status read_npy(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    lw_npy_header header;
    lw_array *array;
    LW_TRY(lw_npy_parse(bytes->data, bytes->rows, &header, err));
    if (header.refusal) return lw_fail_format(err, "the array %s", header.refusal);
    LW_TRY(lw_npy_array(&header, bytes, header.length, &array, err));
    return lw_layers_take(contents->arrays, "", array, err);
}

const lw_format lw_format_npy = {".npy", recognises, read_npy};
