/* IDX, the format of MNIST: two zero bytes, a type, the number of axes, their lengths, the data.
 * Numbers are big-endian. LeCun, Cortes and Burges describe it with the MNIST database. */
#include "io/formats/contents.h"

static const char codes[] = "\x08\x09\x0b\x0c\x0d\x0e";
static const lw_type types[] = {LW_UINT8, LW_INT8, LW_INT16, LW_INT32, LW_FLOAT32, LW_FLOAT64};

static bool recognises(const lw_array *bytes) {
    const uint8_t *data = bytes->data;
    return bytes->rows >= 4 && lw_bytes_start_with(bytes, "\0\0", 2) && data[2] &&
           strchr(codes, data[2]) && data[3] >= 1 && data[3] <= LW_MAX_AXES;
}

static lw_status read_idx(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    const uint8_t *data = bytes->data;
    int axes = data[3];
    int64_t shape[LW_MAX_AXES], length = 4 + 4 * axes;
    lw_type type = types[strchr(codes, data[2]) - codes];
    if (bytes->rows < length) return lw_fail_format(err, "the IDX header is truncated");
    for (int axis = 0; axis < axes; axis++)
        shape[axis] = (int64_t)lw_unsigned_at(data + 4 + 4 * axis, 4, true);
    lw_array *array;
    LW_TRY(lw_bytes_view(bytes, length, type, axes, shape, &array, err));
    array->swapped = !LW_BIG_ENDIAN_HOST && lw_type_size(type) > 1;
    return lw_layers_take(contents->arrays, "", array, err);
}

const lw_format lw_format_idx = {".idx", recognises, read_idx};
