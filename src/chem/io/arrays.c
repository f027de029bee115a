/* Molecules from arrays: a caller's, or those of a file in the layout of qm7.mat. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "chem/io/atom_names.h"
#include "chem/io/parse.h"
#include "data/cells.h"
#include "data/layers.h"

static int64_t size_of(const lw_array *array) {
    return array->rows * array->columns;
}

/* The element at a position in C order. */
static double number_at(const lw_cells *cells, int64_t at) {
    return lw_cells_number(cells, at / cells->array->columns, at % cells->array->columns);
}

static const char *text_at(const lw_cells *cells, int64_t at) {
    return lw_cells_text(cells, at / cells->array->columns, at % cells->array->columns);
}

static bool is_whole(double value, int64_t low, int64_t high) {
    return value >= (double)low && value <= (double)high && value == (double)(int64_t)value;
}

static lw_status add_atom(const lw_cells *elements, const lw_cells *positions, int64_t at,
                          lw_molecules *set, lw_error *err) {
    lw_atom atom = {0};
    if (elements->array->type == LW_TEXT)
        atom = lw_atom_named(text_at(elements, at) ? text_at(elements, at) : "");
    else if (is_whole(number_at(elements, at), 1, LW_ELEMENTS - 1))
        atom.element = (int)number_at(elements, at);
    if (!atom.element)
        return lw_fail_molecule(set, set->count - 1, err,
                                "has no element's symbol or atomic number at atom %" PRId64,
                                set->records[set->count - 1].atom_count + 1);
    for (int axis = 0; axis < 3; axis++) atom.at[axis] = number_at(positions, 3 * at + axis);
    return lw_molecules_add_atom(set, atom, err);
}

enum { ELEMENTS, POSITIONS, SIZES, TARGETS, FOLDS, ARRAYS };

/* Passes over NULL. */
static lw_status open_all(const lw_array *const arrays[ARRAYS], lw_cells cells[ARRAYS],
                          lw_error *err) {
    for (int i = 0; i < ARRAYS; i++)
        if (arrays[i]) LW_TRY(lw_cells_open(&cells[i], arrays[i], err));
    const lw_array *positions = arrays[POSITIONS];
    if (size_of(positions) == 3 * size_of(arrays[ELEMENTS]) &&
        positions->shape[positions->axes - 1] == 3)
        return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, positions->file,
                      "%" PRId64 " atoms need as many positions, with x, y and z on the last axis",
                      size_of(arrays[ELEMENTS]));
}

static void close_all(lw_cells (*cells)[ARRAYS]) {
    for (int i = 0; i < ARRAYS; i++) lw_cells_close(&(*cells)[i]);
}

static lw_status add_by_sizes(const lw_cells *cells, int64_t file, lw_molecules *set,
                              lw_error *err) {
    int64_t at = 0;
    int64_t atoms = size_of(cells[ELEMENTS].array), i = 0, count = size_of(cells[SIZES].array);
    for (; i < count && is_whole(number_at(&cells[SIZES], i), 0, atoms - at); i++) {
        LW_TRY(lw_molecules_open(set, file, 0, err));
        for (int64_t left = (int64_t)number_at(&cells[SIZES], i); left > 0; left--)
            LW_TRY(add_atom(&cells[ELEMENTS], &cells[POSITIONS], at++, set, err));
    }
    if (i == count && at == atoms) return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, cells[SIZES].array->file,
                      "the molecules' sizes do not add up to the %" PRId64 " atoms", atoms);
}

lw_status lw_molecules_create(const lw_array *sizes, const lw_array *elements,
                              const lw_array *positions, const lw_options *options,
                              lw_molecules **molecules, lw_error *err) {
    __attribute__((cleanup(close_all))) lw_cells cells[ARRAYS] = {{0}};
    LW_TRY(lw_molecules_begin(options, molecules, err));
    lw_status status = open_all((const lw_array *[ARRAYS]){elements, positions, sizes}, cells, err);
    if (status == LW_OK) status = add_by_sizes(cells, 0, *molecules, err);
    if ((*molecules)->reading.units == LW_BOHR_UNITS) lw_molecules_from_bohr(*molecules, 0);
    return lw_molecules_finish(molecules, status, err);
}

lw_status lw_molecules_set(lw_molecules *molecules, const char *key, const lw_array *values,
                           lw_error *err) {
    if (size_of(values) != molecules->count)
        return lw_fail(err, LW_ERR_DATA,
                       "there are %" PRId64 " molecules, but %" PRId64 " values of '%s'",
                       molecules->count, size_of(values), key);
    LW_LOCAL_CELLS(cells);
    LW_TRY(lw_cells_open(&cells, values, err));
    for (int64_t i = 0; i < molecules->count && !molecules->text.failed; i++) {
        if (values->type == LW_TEXT)
            lw_molecules_put(molecules, i, key, text_at(&cells, i));
        else
            lw_molecules_put_number(molecules, i, key, number_at(&cells, i));
        if (molecules->text.failed || strcmp(key, "name") != 0) continue;
        int64_t name = molecules->properties[molecules->property_count - 1].value;
        if (name) molecules->records[i].name = name;
    }
    return molecules->text.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status add_padded(const lw_cells *cells, int64_t file, lw_molecules *set, lw_error *err) {
    const lw_array *elements = cells[ELEMENTS].array;
    for (int64_t i = 0; i < elements->rows && elements->columns > 0; i++) {
        LW_TRY(lw_molecules_open(set, file, 0, err));
        for (int64_t at = i * elements->columns; at < (i + 1) * elements->columns; at++)
            if (number_at(&cells[ELEMENTS], at) != 0)
                LW_TRY(add_atom(&cells[ELEMENTS], &cells[POSITIONS], at, set, err));
    }
    return LW_OK;
}

/* One property is T, whether stored as a row or a column; several are T1, T2, ... */
static void put_targets(const lw_cells *targets, int64_t first, lw_molecules *set) {
    int64_t count = set->count - first;
    int64_t columns = size_of(targets->array) == count ? 1
                      : targets->array->rows == count  ? targets->array->columns
                                                       : 0;
    for (int64_t k = 0; k < columns; k++) {
        char key[32] = "T";
        if (columns > 1) snprintf(key, sizeof key, "T%" PRId64, k + 1);
        for (int64_t i = 0; i < count; i++)
            lw_molecules_put_number(set, first + i, key, number_at(targets, i * columns + k));
    }
}

/* Row f of P lists the molecules of fold f, counted from 0, or from 1 as MATLAB does. */
static lw_status put_folds(const lw_cells *folds, int64_t first, lw_molecules *set, lw_error *err) {
    int64_t count = set->count - first, origin = 1;
    for (int64_t at = 0; at < size_of(folds->array); at++)
        if (number_at(folds, at) == 0) origin = 0;
    for (int64_t at = 0; at < size_of(folds->array); at++) {
        double index = number_at(folds, at) - (double)origin;
        int64_t fold = at / folds->array->columns;
        if (!is_whole(index, 0, count - 1))
            return lw_fail_in(err, LW_ERR_DATA, folds->array->file,
                              "P lists molecule %g, and there are %" PRId64, number_at(folds, at),
                              count);
        lw_molecules_put_number(set, first + (int64_t)index, "P", (double)fold);
        lw_molecules_put_number(set, first + (int64_t)index, "fold", (double)fold);
    }
    return LW_OK;
}

static lw_status put_property(const lw_layer *layer, int64_t first, lw_molecules *set,
                              lw_error *err) {
    LW_LOCAL_CELLS(cells);
    LW_TRY(lw_cells_open(&cells, layer->array, err));
    for (int64_t i = first; i < set->count; i++) {
        if (layer->array->type == LW_TEXT)
            lw_molecules_put(set, i, layer->name, text_at(&cells, i - first));
        else
            lw_molecules_put_number(set, i, layer->name, number_at(&cells, i - first));
    }
    return LW_OK;
}

lw_status lw_unpack_molecules(const lw_layers *arrays, const char *path, bool *flat,
                              lw_molecules *set, lw_error *err) {
    const lw_array *found[ARRAYS];
    __attribute__((cleanup(close_all))) lw_cells cells[ARRAYS] = {{0}};
    for (int i = 0; i < ARRAYS; i++)
        found[i] = lw_layers_array(
            arrays, lw_layers_find(arrays, (const char *[ARRAYS]){"Z", "R", "N", "T", "P"}[i]));
    if (!found[ELEMENTS] || !found[POSITIONS])
        return lw_fail_in(err, LW_ERR_FORMAT, path,
                          "molecules need the arrays Z (atomic numbers) and R (positions), as in "
                          "qm7.mat; the file holds: %s",
                          lw_layers_listing(arrays).text);
    int64_t first = set->count;
    LW_TRY(open_all(found, cells, err));
    *flat = found[ELEMENTS]->columns == 1 && found[POSITIONS]->axes == 2;
    if (*flat && !found[SIZES])
        return lw_fail_in(err, LW_ERR_FORMAT, path,
                          "Z lists atoms one after another, so the array N must give each "
                          "molecule's number of atoms; the file holds: %s",
                          lw_layers_listing(arrays).text);
    LW_TRY((*flat ? add_by_sizes : add_padded)(cells, lw_molecules_keep(set, path), set, err));
    for (const lw_layer *layer = arrays->items; layer < arrays->items + arrays->count; layer++)
        if (size_of(layer->array) == set->count - first && layer->array != found[ELEMENTS] &&
            layer->array != found[POSITIONS] && layer->array != found[TARGETS] &&
            layer->array != found[FOLDS])
            LW_TRY(put_property(layer, first, set, err));
    if (found[TARGETS]) put_targets(&cells[TARGETS], first, set);
    return found[FOLDS] ? put_folds(&cells[FOLDS], first, set, err) : LW_OK;
}
