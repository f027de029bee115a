#include "io/formats/elements.h"

#include <inttypes.h>
#include <string.h>

#include "io/bytes.h"
#include "io/write/csv_field.h"

static const char *locate(const lw_cells *cells, int64_t row, int64_t column) {
    const lw_array *array = cells->array;
    const char *at = cells->data + lw_array_stored_row(array, row) * array->strides[0];
    column = lw_array_stored_column(array, column);
    for (int axis = array->axes - 1; axis > 0; column /= array->shape[axis--])
        at += column % array->shape[axis] * array->strides[axis];
    return at;
}

static bool is_big_endian(const lw_array *array) {
    return array->swapped != LW_BIG_ENDIAN_HOST;
}

void lw_elements_copy(const lw_cells *cells, int64_t first, int64_t count, char *out) {
    const lw_array *array = cells->array;
    int64_t size = lw_type_size(array->type), run = 1;
    bool reversed = is_big_endian(array);
    for (int axis = array->axes - 1;
         axis > 0 && !reversed && !array->column_map && array->strides[axis] == run * size; axis--)
        run *= array->shape[axis];
    for (int64_t row = first; row < first + count; row++) {
        for (int64_t column = 0; column < array->columns; column += run, out += run * size) {
            const char *at = locate(cells, row, column);
            if (!reversed) memcpy(out, at, run * size);
            for (int64_t byte = 0; reversed && byte < size; byte++) out[byte] = at[size - 1 - byte];
        }
    }
}

void lw_elements_print(const lw_cells *cells, int64_t row, int64_t column, lw_text *out) {
    lw_type type = cells->array->type;
    if (type != LW_INT64 && type != LW_UINT64) {
        lw_csv_number(out, lw_cells_number(cells, row, column),
                      type == LW_FLOAT32 || type == LW_FLOAT16 || type == LW_BFLOAT16);
        return;
    }
    const char *at = locate(cells, row, column);
    uint64_t bits = is_big_endian(cells->array) ? lw_big_endian(at, 8) : lw_little_endian(at, 8);
    if (type == LW_INT64)
        lw_text_format(out, "%" PRId64, (int64_t)bits);
    else
        lw_text_format(out, "%" PRIu64, bits);
}
