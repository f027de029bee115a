#include "io/formats/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "data/text/string_array.h"
#include "io/formats/computed.h"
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

/* numpy.save appends to an open file. The arrays are named as numpy.savez would name them. */
static lw_status read_arrays(const lw_array *bytes, lw_layers *arrays, lw_error *err) {
    const char *data = bytes->data;
    int64_t at = 0;
    do {
        lw_npy_header header;
        lw_array *array;
        char key[32];
        snprintf(key, sizeof key, "arr_%" PRId64, arrays->count);
        LW_TRY(lw_check_nesting(0, arrays->count + 1, err));
        LW_TRY(lw_npy_parse(data + at, bytes->rows - at, &header, err));
        if (header.refusal) return lw_fail_format(err, "the array %s", header.refusal);
        LW_TRY(lw_npy_array(&header, bytes, at + header.length, &array, err));
        LW_TRY(lw_layers_take(arrays, key, array, err));
        at += header.length + header.data_size;
    } while (bytes->rows - at >= 6 && memcmp(data + at, MAGIC, 6) == 0);
    return LW_OK;
}

static bool are_batches(const lw_layers *arrays) {
    const lw_array *first = arrays->items[0].array;
    for (int64_t i = 1; i < arrays->count; i++) {
        const lw_array *other = arrays->items[i].array;
        if (other->type != first->type || other->axes != first->axes) return false;
        for (int axis = 1; axis < first->axes; axis++)
            if (other->shape[axis] != first->shape[axis]) return false;
    }
    return true;
}

static lw_status fill_from_batches(const lw_computation *how, void *out, lw_error *err) {
    char *next = out;
    for (int64_t i = 0; i < how->source_count; i++) {
        const lw_array *batch = how->sources[i];
        LW_LOCAL_CELLS(cells);
        LW_TRY(lw_cells_open(&cells, batch, err));
        for (int64_t k = 0; batch->type == LW_TEXT && k < batch->rows * batch->columns; k++)
            ((const char **)next)[k] =
                lw_cells_text(&cells, k / batch->columns, k % batch->columns);
        if (batch->type != LW_TEXT && batch->columns) lw_cells_copy(&cells, 0, batch->rows, next);
        next += batch->rows * batch->columns * lw_type_size(batch->type);
    }
    return LW_OK;
}

static lw_status join_batches(const lw_layers *arrays, lw_array **joined, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lw_array **batches = LW_NEW(&pool, lw_array *, arrays->count), *first = arrays->items[0].array;
    if (!batches) return lw_fail_memory(err);
    int64_t shape[LW_MAX_AXES];
    memcpy(shape, first->shape, sizeof shape);
    shape[0] = 0;
    for (int64_t i = 0; i < arrays->count; i++) {
        batches[i] = arrays->items[i].array;
        if (first->columns) shape[0] += batches[i]->rows;
    }
    LW_TRY(lw_array_computed((lw_computation){fill_from_batches, batches, arrays->count},
                             first->type, LW_MAX(first->axes, 1), shape, joined, err));
    (*joined)->swapped = LW_BIG_ENDIAN_HOST && first->type != LW_TEXT;
    return LW_OK;
}

static lw_status add_arrays(const char *file, const lw_layers *arrays, lw_contents *contents,
                            lw_error *err) {
    if (arrays->count == 1) return lw_layers_add(contents->arrays, "", arrays->items->array, err);
    if (contents->key || !are_batches(arrays)) {
        for (const lw_layer *at = arrays->items; at < arrays->items + arrays->count; at++)
            LW_TRY(lw_layers_add(contents->arrays, at->name, at->array, err));
        return LW_OK;
    }
    lw_array *joined;
    LW_TRY(join_batches(arrays, &joined, err));
    lw_note(&contents->arrays->notes,
            "%s: its %" PRId64 " arrays are taken as batches of %" PRId64
            " rows in all; %s:arr_0 is the first alone",
            file, arrays->count, joined->rows, file);
    return lw_layers_take(contents->arrays, "", joined, err);
}

static lw_status read_npy(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    lw_layers *arrays = lw_layers_create();
    lw_status status = arrays ? read_arrays(bytes, arrays, err) : lw_fail_memory(err);
    if (status == LW_OK) status = add_arrays(bytes->file, arrays, contents, err);
    lw_layers_free(arrays);
    return status;
}

const lw_format lw_format_npy = {".npy", recognises, read_npy};
