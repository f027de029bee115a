/* The marks and the valid range apply to the stored values, before scale and offset. */
#include "io/formats/contents.h"

#ifdef LW_HDF5_LIBRARY
#include <math.h>
#include <strings.h>

#include "io/formats/computed.h"
#include "io/formats/optional/hdf5_packing.h"

enum { MOST_MARKS = 16, BLOCK = 1024 };

typedef struct {
    double marks[MOST_MARKS], valid[2], scale, offset;
    int mark_count;
} packing;

static bool is_missing(const packing *p, double stored) {
    bool missing = stored < p->valid[0] || stored > p->valid[1];
    for (int i = 0; i < p->mark_count; i++) missing |= stored == p->marks[i];
    return missing;
}

/* Reads a block of an array in C order as if it had one row. Returns its length. */
static int64_t read_block(const lw_cells *cells, int64_t first, double *block) {
    const lw_array *array = cells->array;
    int64_t count = array->rows * array->columns, length = LW_MIN(BLOCK, count - first);
    lw_array row = {array->type, array->swapped, 2, {1, count}, {0, lw_type_size(array->type)}};
    lw_cells_read(&(lw_cells){&row, cells->data}, 0, first,
                  lw_matrix_over(block, LW_FLOAT64, 1, length));
    return length;
}

static lw_status fill(const lw_computation *how, void *out, lw_error *err) {
    const packing *p = how->details;
    double block[BLOCK];
    LW_LOCAL_CELLS(cells);
    LW_TRY(lw_cells_open(&cells, how->sources[0], err));
    for (int64_t first = 0; first < how->array->rows * how->array->columns; first += BLOCK) {
        for (int64_t i = 0, length = read_block(&cells, first, block); i < length; i++) {
            double value = is_missing(p, block[i]) ? NAN : block[i] * p->scale + p->offset;
            if (how->array->type == LW_FLOAT32)
                ((float *)out)[first + i] = (float)value;
            else
                ((double *)out)[first + i] = value;
        }
    }
    return LW_OK;
}

/* What netCDF leaves where nothing was written. Bytes have no such mark. */
static double default_fill(lw_type type) {
    switch (type) {
    case LW_FLOAT32:
    case LW_FLOAT64: return 0x1.ep122;
    case LW_INT16: return -INT16_MAX;
    case LW_INT32: return -INT32_MAX;
    case LW_INT64: return (double)-INT64_MAX;
    case LW_UINT16: return UINT16_MAX;
    case LW_UINT32: return UINT32_MAX;
    case LW_UINT64: return (double)UINT64_MAX;
    default: return NAN;
    }
}

/* An attribute may have a wider type than the data, or lack the sign that _Unsigned takes away. */
static double as_stored(double mark, lw_type type, bool made_unsigned) {
    if (made_unsigned && mark < 0 && isfinite(mark))
        return mark + ldexp(1, 8 * (int)lw_type_size(type));
    return type == LW_FLOAT32 ? (float)mark : mark;
}

static lw_status read_packing(lw_hdf5_object set, lw_array *stored, packing *p, lw_error *err) {
    double marks[MOST_MARKS] = {lw_hdf5_has(set, "DIMENSION_LIST") ? default_fill(stored->type)
                                                                   : NAN};
    int more;
    lw_phrase word;
    *p = (packing){.valid = {-INFINITY, INFINITY}, .scale = 1};
    LW_TRY(lw_hdf5_numbers(set, "_FillValue", 1, marks, NULL, err));
    LW_TRY(lw_hdf5_numbers(set, "missing_value", MOST_MARKS - 1, marks + 1, &more, err));
    LW_TRY(lw_hdf5_numbers(set, "valid_min", 1, p->valid, NULL, err));
    LW_TRY(lw_hdf5_numbers(set, "valid_max", 1, p->valid + 1, NULL, err));
    LW_TRY(lw_hdf5_numbers(set, "valid_range", 2, p->valid, NULL, err));
    LW_TRY(lw_hdf5_numbers(set, "scale_factor", 1, &p->scale, NULL, err));
    LW_TRY(lw_hdf5_numbers(set, "add_offset", 1, &p->offset, NULL, err));
    LW_TRY(lw_hdf5_word(set, "_Unsigned", &word, err));
    bool made_unsigned =
        strcasecmp(word.text, "true") == 0 && stored->type >= LW_INT8 && stored->type <= LW_INT64;
    if (made_unsigned) stored->type += LW_UINT8 - LW_INT8;
    for (int i = 0; i < 2; i++) p->valid[i] = as_stored(p->valid[i], stored->type, made_unsigned);
    for (int i = 0; i <= more; i++)
        if (!isnan(marks[i]))
            p->marks[p->mark_count++] = as_stored(marks[i], stored->type, made_unsigned);
    return LW_OK;
}

/* Labels and ids stay integers, with all their digits, where none of them is missing. */
static lw_status find_missing(lw_hdf5_object set, const packing *p, lw_type type, bool *found,
                              lw_error *err) {
    LW_LOCAL_VALUE(whole);
    LW_LOCAL_CELLS(cells);
    double block[BLOCK];
    LW_TRY(lw_hdf5_data_set(set, true, &whole, err));
    whole.array->type = type;
    LW_TRY(lw_cells_open(&cells, whole.array, err));
    *found = false;
    for (int64_t first = 0; first < whole.array->rows; first += BLOCK)
        for (int64_t i = 0, length = read_block(&cells, first, block); i < length; i++)
            *found |= is_missing(p, block[i]);
    return LW_OK;
}

lw_status lw_hdf5_unpacked(lw_hdf5_object set, lw_hdf5_value *value, lw_notes *notes,
                           lw_error *err) {
    LW_TRY(lw_hdf5_data_set(set, false, value, err));
    lw_array *stored = value->array, *unpacked;
    if (!stored || stored->type == LW_TEXT) return LW_OK;
    packing p;
    LW_TRY(read_packing(set, stored, &p, err));
    bool scaled = p.scale != 1 || p.offset != 0,
         masked = p.mark_count || isfinite(p.valid[0]) || isfinite(p.valid[1]);
    if (masked && !scaled && stored->columns == 1)
        LW_TRY(find_missing(set, &p, stored->type, &masked, err));
    if (!masked && !scaled) return LW_OK;
    if (scaled && !notes->text.length)
        lw_note(notes, "%s: scale_factor and add_offset are applied", set.file->bytes->file);
    LW_TRY(lw_array_computed((lw_computation){fill, &stored, 1, &p, sizeof p},
                             scaled ? LW_FLOAT64 : lw_exact_float_type(stored->type), stored->axes,
                             stored->shape, &unpacked, err));
    lw_array_free(stored);
    value->array = unpacked;
    return LW_OK;
}

#endif
