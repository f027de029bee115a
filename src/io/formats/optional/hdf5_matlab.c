#include "io/formats/contents.h"

#ifdef LW_HDF5_LIBRARY
#include <stdlib.h>

#include "data/text/string_array.h"
#include "io/formats/optional/hdf5_matlab.h"

/* Adds each row of a character matrix, which is stored by columns. `count` strings of NumPy's are
 * stored end to end, as one row. Returns how many were added. */
static int64_t add_strings(const lw_array *units, int64_t count, lw_strings *strings) {
    int size = (int)lw_type_size(units->type);
    bool joined = units->columns == 1 && count > 1 && units->rows % count == 0;
    int64_t length = joined ? units->rows / count : units->rows;
    if (!joined) count = units->columns;
    for (int64_t i = 0; i < count; i++)
        lw_strings_add_wide(strings, (const char *)units->data + i * size * (joined ? length : 1),
                            length, size, size * units->columns,
                            units->swapped != LW_BIG_ENDIAN_HOST);
    return count;
}

/* Leaves `units` empty unless the variable is characters. */
static lw_status read_characters(lw_hdf5_object set, lw_hdf5_value *units, lw_error *err) {
    lw_phrase class;
    LW_TRY(lw_hdf5_word(set, "MATLAB_class", &class, err));
    if (strcmp(class.text, "char") != 0 && !lw_hdf5_has(set, "MATLAB_int_decode")) return LW_OK;
    if (strcmp(class.text, "logical") == 0 || lw_hdf5_is_group(set)) return LW_OK;
    LW_TRY(lw_hdf5_data_set(set, true, units, err));
    if (units->array && lw_type_size(units->array->type) > 4) lw_hdf5_value_free(units);
    return LW_OK;
}

static lw_status add_element(lw_hdf5_object cell, const hobj_ref_t *reference, lw_strings *strings,
                             bool *is_string, lw_error *err) {
    const lw_hdf5_file *f = cell.file;
    LW_LOCAL_OBJECT(element) = {f, f->H5Rdereference2(cell.id, H5P_DEFAULT, H5R_OBJECT, reference),
                                cell.path};
    LW_LOCAL_VALUE(units);
    if (lw_hdf5_has(element, "MATLAB_empty")) {
        lw_strings_add(strings, NULL, 0);
        return LW_OK;
    }
    LW_TRY(read_characters(element, &units, err));
    *is_string = units.array && add_strings(units.array, 1, strings) == 1;
    return LW_OK;
}

static lw_status read_cell(lw_hdf5_object cell, lw_hdf5_value *value, lw_error *err) {
    const lw_hdf5_file *f = cell.file;
    LW_LOCAL_POOL(pool);
    LW_LOCAL_OBJECT(type) = {f, f->H5Dget_type(cell.id)};
    LW_LOCAL_OBJECT(space) = {f, f->H5Dget_space(cell.id)};
    int64_t count = f->H5Sget_simple_extent_npoints(space.id);
    if (f->H5Tget_class(type.id) != H5T_REFERENCE ||
        f->H5Tget_size(type.id) != sizeof(hobj_ref_t) || count < 0 || count > f->bytes->rows)
        return lw_hdf5_fail_damaged(f, cell.path, err);
    hobj_ref_t *references = LW_NEW(&pool, hobj_ref_t, count);
    if (!references) return lw_fail_memory(err);
    if (f->H5Dread(cell.id, type.id, H5S_ALL, H5S_ALL, H5P_DEFAULT, references) < 0)
        return lw_hdf5_fail_damaged(f, cell.path, err);
    lw_strings strings = {0};
    lw_status status = LW_OK;
    bool are_strings = true;
    for (int64_t i = 0; status == LW_OK && are_strings && i < count; i++)
        status = add_element(cell, &references[i], &strings, &are_strings, err);
    if (status == LW_OK && are_strings)
        return lw_strings_finish(&strings, 1, &count, &value->array, err);
    free(strings.all.data);
    value->refusal = "is a cell of hdf5storage's that holds more than strings; save a dict of "
                     "arrays, or use scipy.io.savemat";
    return status;
}

static lw_status reverse_axes(lw_array **array, lw_error *err) {
    for (int axis = 1; axis < (*array)->axes; axis++) {
        lw_array *moved;
        LW_TRY(lw_array_move_axis(*array, axis, &moved, err));
        lw_array_free(*array);
        *array = moved;
    }
    return LW_OK;
}

lw_status lw_hdf5_matlab_variable(lw_hdf5_object set, lw_hdf5_value *value, lw_error *err) {
    lw_phrase class;
    LW_LOCAL_VALUE(units);
    LW_TRY(lw_hdf5_word(set, "MATLAB_class", &class, err));
    if (lw_hdf5_has(set, "MATLAB_empty")) value->refusal = "is empty";
    if (lw_hdf5_has(set, "MATLAB_object_decode")) value->refusal = "is an object of MATLAB's";
    if (value->refusal) return LW_OK;
    if (strcmp(class.text, "cell") == 0) return read_cell(set, value, err);
    LW_TRY(read_characters(set, &units, err));
    if (!units.array) {
        LW_TRY(lw_hdf5_data_set(set, false, value, err));
        return value->array ? reverse_axes(&value->array, err) : LW_OK;
    }
    double length = 1;
    LW_TRY(lw_hdf5_numbers(set, "Python.Shape", 1, &length, NULL, err));
    lw_strings strings = {0};
    int64_t count = add_strings(units.array, length < 0x1p53 ? (int64_t)length : 1, &strings);
    return lw_strings_finish(&strings, 1, &count, &value->array, err);
}

#endif
