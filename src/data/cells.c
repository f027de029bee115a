#include "data/cells.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/system/clones.h"

enum { CHUNK = 256 /* elements converted at a time */, PREFETCHED = 512 /* bytes of a row */ };

lw_status lw_cells_open(lw_cells *cells, const lw_array *array, lw_error *err) {
    *cells = (lw_cells){.array = array, .data = array->data};
    if (array->data) return LW_OK;
    LW_TRY(array->load(array->context, &cells->loaded, err));
    cells->data = cells->loaded;
    return LW_OK;
}

void lw_cells_close(lw_cells *cells) {
    free(cells->loaded);
    *cells = (lw_cells){0};
}

static float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Without branches, so that it vectorises. No step is subnormal, so flushing to zero is harmless.
 */
static float widen_half(uint16_t half) {
    uint32_t magnitude = half & 0x7fffU, tiny;
    float subnormal = (float)(int32_t)magnitude * 0x1p-24F;
    memcpy(&tiny, &subnormal, sizeof tiny);
    uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
    uint32_t is_tiny = 0U - (magnitude < 0x400);
    return float_of_bits((tiny & is_tiny) | (normal & ~is_tiny) | (half & 0x8000U) << 16);
}

/* `in` may be unaligned, as the members of an npz file are. */
#define CONVERT(stored, expression)                                                                \
    for (int64_t i = 0; i < count; i++) {                                                          \
        stored value;                                                                              \
        memcpy(&value, in + i * sizeof value, sizeof value);                                       \
        if (single)                                                                                \
            ((float *)out)[i] = (float)(expression);                                               \
        else                                                                                       \
            ((double *)out)[i] = (double)(expression);                                             \
    }                                                                                              \
    break

LW_CLONED static void convert(lw_type type, const char *restrict in, int64_t count, bool single,
                              void *restrict out) {
    switch (type) {
    case LW_FLOAT32: CONVERT(float, value);
    case LW_FLOAT64: CONVERT(double, value);
    case LW_FLOAT16: CONVERT(uint16_t, widen_half(value));
    case LW_BFLOAT16: CONVERT(uint16_t, float_of_bits((uint32_t)value << 16));
    case LW_INT8: CONVERT(int8_t, value);
    case LW_INT16: CONVERT(int16_t, value);
    case LW_INT32: CONVERT(int32_t, value);
    case LW_INT64: CONVERT(int64_t, value);
    case LW_UINT8: CONVERT(uint8_t, value);
    case LW_UINT16: CONVERT(uint16_t, value);
    case LW_UINT32: CONVERT(uint32_t, value);
    case LW_UINT64: CONVERT(uint64_t, value);
    case LW_BOOL: CONVERT(uint8_t, value != 0);
    case LW_TEXT: CONVERT(uint8_t, NAN);
    }
}

static int64_t column_offset(const lw_array *array, int64_t column) {
    column = lw_array_stored_column(array, column);
    int64_t offset = 0;
    for (int axis = array->axes - 1; axis > 1; axis--) {
        offset += column % array->shape[axis] * array->strides[axis];
        column /= array->shape[axis];
    }
    return offset + column * array->strides[1];
}

static const char *row_start(const lw_cells *cells, int64_t row) {
    return cells->data + lw_array_stored_row(cells->array, row) * cells->array->strides[0];
}

/* Whether a row's elements follow one another in the machine's byte order. */
static bool has_plain_rows(const lw_array *array) {
    int64_t expected = lw_type_size(array->type);
    for (int axis = array->axes - 1; axis > 0; axis--) {
        if (array->shape[axis] > 1 && array->strides[axis] != expected) return false;
        expected *= array->shape[axis];
    }
    return !array->swapped && !array->column_map;
}

static void pack(const char *row, const int64_t *offsets, int64_t count, int64_t size, bool swapped,
                 char *out) {
    for (int64_t j = 0; j < count; j++, out += size) {
        const char *element = row + offsets[j];
        if (!swapped && size == 4)
            memcpy(out, element, 4);
        else if (!swapped && size == 8)
            memcpy(out, element, 8);
        else
            for (int64_t byte = 0; byte < size; byte++)
                out[byte] = element[swapped ? size - 1 - byte : byte];
    }
}

static void read_rows(const lw_cells *cells, const int64_t *rows, int64_t first, int64_t column,
                      lw_matrix out) {
    const lw_array *array = cells->array;
    int64_t size = lw_type_size(array->type);
    bool single = out.type == LW_FLOAT32;
    if (has_plain_rows(array)) {
        /* Short pieces of rows that lie far apart defeat the processor's own prefetching. */
        for (int64_t i = 0; rows && i < out.rows; i++)
            for (int64_t byte = 0; byte < LW_MIN(out.columns * size, PREFETCHED); byte += 64)
                __builtin_prefetch(row_start(cells, rows[i]) + column * size + byte, 0, 2);
        for (int64_t i = 0; i < out.rows; i++)
            convert(array->type, row_start(cells, rows ? rows[i] : first + i) + column * size,
                    out.columns, single, lw_matrix_row(out, i));
        return;
    }
    for (int64_t left = 0; left < out.columns; left += CHUNK) {
        int64_t count = LW_MIN(CHUNK, out.columns - left), offsets[CHUNK];
        char packed[CHUNK * sizeof(double)];
        for (int64_t j = 0; j < count; j++) offsets[j] = column_offset(array, column + left + j);
        for (int64_t i = 0; i < out.rows; i++) {
            pack(row_start(cells, rows ? rows[i] : first + i), offsets, count, size, array->swapped,
                 packed);
            convert(array->type, packed, count, single,
                    lw_matrix_block(out, i, left, 1, count).data);
        }
    }
}

void lw_cells_gather(const lw_cells *cells, const int64_t *rows, int64_t column, lw_matrix out) {
    read_rows(cells, rows, 0, column, out);
}

void lw_cells_read(const lw_cells *cells, int64_t row, int64_t column, lw_matrix out) {
    read_rows(cells, NULL, row, column, out);
}

double lw_cells_number(const lw_cells *cells, int64_t row, int64_t column) {
    double value = NAN;
    lw_cells_read(cells, row, column, lw_matrix_over(&value, LW_FLOAT64, 1, 1));
    return value;
}

const char *lw_cells_text(const lw_cells *cells, int64_t row, int64_t column) {
    const char *text;
    memcpy(&text, row_start(cells, row) + column_offset(cells->array, column), sizeof text);
    return text;
}

uint64_t lw_unsigned_at(const void *at, int size, bool big_endian) {
    uint64_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | ((const uint8_t *)at)[big_endian ? i : size - 1 - i];
    return value;
}

void lw_cells_copy(const lw_cells *cells, int64_t first, int64_t count, char *out) {
    const lw_array *array = cells->array;
    int64_t size = lw_type_size(array->type);
    bool plain = has_plain_rows(array) && !LW_BIG_ENDIAN_HOST;
    for (int64_t row = first; row < first + count; row++, out += array->columns * size) {
        if (plain) memcpy(out, row_start(cells, row), array->columns * size);
        for (int64_t j = 0; !plain && j < array->columns; j++)
            pack(row_start(cells, row), &(int64_t){column_offset(array, j)}, 1, size,
                 array->swapped != LW_BIG_ENDIAN_HOST, out + j * size);
    }
}

uint64_t lw_cells_bits(const lw_cells *cells, int64_t row, int64_t column) {
    return lw_unsigned_at(row_start(cells, row) + column_offset(cells->array, column), 8,
                          cells->array->swapped != LW_BIG_ENDIAN_HOST);
}

void lw_cells_format(const lw_cells *cells, int64_t row, int64_t column, lw_text *out) {
    const lw_array *array = cells->array;
    lw_type type = array->type;
    if (type != LW_INT64 && type != LW_UINT64) {
        lw_number_format(out, lw_cells_number(cells, row, column),
                         type == LW_FLOAT32 || type == LW_FLOAT16 || type == LW_BFLOAT16);
        return;
    }
    lw_text_format(out, type == LW_INT64 ? "%" PRId64 : "%" PRIu64,
                   lw_cells_bits(cells, row, column));
}

static lw_status read_whole(const lw_array *array, lw_matrix out, lw_error *err) {
    if (array->type == LW_TEXT)
        return lw_fail(err, LW_ERR_DATA, "%s holds text, where numbers are needed",
                       lw_array_title(array, "the array").text);
    LW_LOCAL_CELLS(cells);
    LW_TRY(lw_cells_open(&cells, array, err));
    lw_cells_read(&cells, 0, 0, out);
    return LW_OK;
}

lw_status lw_array_copy(const lw_array *array, lw_type type, void *out, lw_error *err) {
    if (type == array->type && (type == LW_INT64 || type == LW_UINT64)) {
        LW_LOCAL_CELLS(cells);
        LW_TRY(lw_cells_open(&cells, array, err));
        for (int64_t i = 0; i < array->rows * array->columns; i++)
            ((uint64_t *)out)[i] = lw_cells_bits(&cells, i / array->columns, i % array->columns);
        return LW_OK;
    }
    if (type != LW_FLOAT32 && type != LW_FLOAT64)
        return lw_fail(err, LW_ERR_ARGUMENT, "an array is copied as LW_FLOAT32 or LW_FLOAT64");
    return read_whole(array, lw_matrix_over(out, type, array->rows, array->columns), err);
}

lw_status lw_array_to_matrix(const lw_array *array, lw_type type, lw_pool *pool, lw_matrix *out,
                             lw_error *err) {
    *out = lw_matrix_new(pool, type, array->rows, array->columns);
    return out->data ? read_whole(array, *out, err) : lw_fail_memory(err);
}

lw_status lw_array_from_matrix(lw_matrix m, lw_array **array, lw_error *err) {
    void *data;
    LW_TRY(lw_array_create(m.type, 2, (int64_t[]){m.rows, m.columns}, array, &data, err));
    lw_matrix_copy(lw_matrix_over(data, m.type, m.rows, m.columns), m);
    return LW_OK;
}
