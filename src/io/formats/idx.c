/* IDX, the format of MNIST: two zero bytes, a type, the number of axes, their lengths, the data. */
#include "base/error.h"
#include "io/formats/format.h"

static bool type_of(uint8_t code, lw_type *type) {
    switch (code) {
    case 0x08: *type = LW_UINT8; return true;
    case 0x09: *type = LW_INT8; return true;
    case 0x0b: *type = LW_INT16; return true;
    case 0x0c: *type = LW_INT32; return true;
    case 0x0d: *type = LW_FLOAT32; return true;
    case 0x0e: *type = LW_FLOAT64; return true;
    default: return false;
    }
}

static bool recognises(const lw_array *bytes) {
    const uint8_t *data = bytes->data;
    lw_type type;
    return bytes->rows >= 4 && lw_bytes_start_with(bytes, "\0\0", 2) && type_of(data[2], &type) &&
           data[3] >= 1 && data[3] <= LW_MAX_AXES;
}

static lw_status read_idx(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    const uint8_t *data = bytes->data;
    int axes = data[3];
    int64_t shape[LW_MAX_AXES], length = 4 + 4 * axes;
    lw_type type = LW_UINT8;
    type_of(data[2], &type);
    if (bytes->rows < length)
        return lw_fail_in(err, LW_ERR_FORMAT, bytes->file, "the IDX header is truncated");
    for (int axis = 0; axis < axes; axis++)
        shape[axis] = (int64_t)lw_unsigned_at(data + 4 + 4 * axis, 4, true);
    lw_array *array;
    LW_TRY(lw_bytes_view(bytes, length, type, axes, shape, &array, err));
    array->swapped = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && lw_type_size(type) > 1;
    return lw_layers_take(contents->arrays, "", array, err);
}

const lw_format lw_format_idx = {recognises, read_idx};
