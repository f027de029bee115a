/* From a MATLAB variable to arrays, named as in MATLAB: s.field, c{2}, s(3).field. A cell or a
 * struct array whose elements are samples becomes one array. */
#include "io/formats/contents.h"

#ifdef LW_MATIO_LIBRARY
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "data/names/match.h"
#include "data/rows/axis.h"
#include "data/text/string_array.h"
#include "io/formats/optional/mat_values.h"
#include "io/formats/sparse.h"

/* The elements of a cell, or one field of every element of a struct array. */
typedef struct {
    matvar_t **first;
    int64_t count, step;
} mat_series;

static const lw_type types[] = {
    [MAT_C_DOUBLE] = LW_FLOAT64, [MAT_C_SINGLE] = LW_FLOAT32, [MAT_C_INT8] = LW_INT8,
    [MAT_C_UINT8] = LW_UINT8,    [MAT_C_INT16] = LW_INT16,    [MAT_C_UINT16] = LW_UINT16,
    [MAT_C_INT32] = LW_INT32,    [MAT_C_UINT32] = LW_UINT32,  [MAT_C_INT64] = LW_INT64,
    [MAT_C_UINT64] = LW_UINT64};

lw_status lw_mat_fail_damaged(const lw_mat_reader *reader, const char *name, lw_error *err) {
    return lw_fail_in(err, LW_ERR_FORMAT, reader->bytes->file,
                      "'%.200s' is truncated or damaged; save or copy the file again", name);
}

int64_t lw_mat_count(const matvar_t *variable) {
    int64_t count = variable && variable->dims && variable->rank >= 2;
    for (int axis = 0; count && axis < variable->rank; axis++)
        count = lw_product(count, (int64_t)variable->dims[axis]);
    return count;
}

bool lw_mat_is_numeric(const matvar_t *variable) {
    return variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64 &&
           !variable->isComplex && variable->rank <= LW_MAX_AXES;
}

bool lw_mat_is_object(const matvar_t *variable) {
    return variable->class_type == MAT_C_OBJECT || variable->class_type > MAT_C_UINT64 ||
           (variable->class_type == MAT_C_EMPTY && lw_mat_count(variable) > 0);
}

lw_status lw_mat_describe(const matvar_t *variable, lw_array **array, lw_error *err) {
    int64_t shape[LW_MAX_AXES];
    for (int axis = 0; axis < variable->rank; axis++) shape[axis] = (int64_t)variable->dims[axis];
    LW_TRY(lw_array_describe(types[variable->class_type], variable->rank, shape, array, err));
    lw_array_use_fortran_order(*array);
    return LW_OK;
}

static int64_t count_children(const lw_mat_reader *reader, matvar_t *variable) {
    int64_t each = variable->class_type == MAT_C_STRUCT ? reader->Mat_VarGetNumberOfFields(variable)
                                                        : variable->class_type == MAT_C_CELL;
    int64_t count = lw_product(lw_mat_count(variable), each);
    return variable->data && count <= (int64_t)(variable->nbytes / sizeof variable) ? count : 0;
}

double lw_mat_size(const lw_mat_reader *reader, matvar_t *variable, int depth) {
    int64_t count = lw_mat_count(variable);
    if (count == 0 || depth > LW_NESTING_LIMIT || variable->class_type == MAT_C_SPARSE) return 0;
    double size = count < 0 ? INFINITY : (double)count;
    size *= lw_mat_is_numeric(variable) ? lw_type_size(types[variable->class_type]) : 2;
    for (int64_t i = 0, children = count_children(reader, variable); i < children; i++)
        size += lw_mat_size(reader, ((matvar_t **)variable->data)[i], depth + 1);
    return size;
}

static bool has_numbers(const matvar_t *variable) {
    return lw_mat_count(variable) > 0 && lw_mat_is_numeric(variable) && variable->data &&
           (int64_t)variable->nbytes ==
               lw_product(lw_mat_count(variable), lw_type_size(types[variable->class_type]));
}

static lw_status take_numbers(matvar_t *variable, lw_array **array, lw_error *err) {
    LW_TRY(lw_mat_describe(variable, array, err));
    (*array)->data = (*array)->context = variable->data;
    (*array)->release = free;
    variable->data = NULL;
    return LW_OK;
}

static bool has_text(const matvar_t *variable) {
    int64_t count = lw_mat_count(variable);
    int size = variable ? variable->data_size : 0;
    return variable && count > 0 && variable->class_type == MAT_C_CHAR && variable->data &&
           (size == 1 || size == 2 || size == 4) && (int64_t)variable->nbytes / size >= count;
}

/* One string for each row of a character matrix. */
static void add_rows(const matvar_t *variable, lw_strings *strings) {
    int64_t rows = (int64_t)variable->dims[0], count = lw_mat_count(variable);
    int size = variable->data_size;
    const char *units = variable->data;
    bool utf8 = variable->data_type == MAT_T_UTF8;
    LW_LOCAL_POOL(pool);
    if (utf8) {
        char *wide = lw_pool_raw(&pool, count, size = 4),
             *narrow = LW_NEW(&pool, char, variable->nbytes + 1);
        /* A blank stands in for a zero, which pads a row and does not end the matrix. */
        for (size_t i = 0; narrow && i < variable->nbytes; i++)
            narrow[i] = units[i] ? units[i] : ' ';
        if (wide && narrow) lw_utf32_encode(narrow, wide, count);
        units = wide;
        strings->all.failed |= pool.failed;
    }
    for (int64_t row = 0; !strings->all.failed && row < rows; row++)
        lw_strings_add_wide(strings, units + row * size, count / rows, size, rows * size,
                            LW_BIG_ENDIAN_HOST && !utf8);
}

/* The values of a sparse matrix keep the type in which they were stored. */
static bool find_stored_type(const matvar_t *variable, lw_type *type) {
    static const struct {
        enum matio_types stored;
        lw_type type;
    } known[] = {{MAT_T_DOUBLE, LW_FLOAT64}, {MAT_T_SINGLE, LW_FLOAT32}, {MAT_T_INT8, LW_INT8},
                 {MAT_T_UINT8, LW_UINT8},    {MAT_T_INT16, LW_INT16},    {MAT_T_UINT16, LW_UINT16},
                 {MAT_T_INT32, LW_INT32},    {MAT_T_UINT32, LW_UINT32},  {MAT_T_INT64, LW_INT64},
                 {MAT_T_UINT64, LW_UINT64}};
    for (int64_t i = 0; i < LW_COUNT(known); i++) {
        *type = known[i].type;
        if (known[i].stored == variable->data_type) return true;
    }
    return false;
}

static lw_status wrap(const void *data, lw_type type, int64_t count, lw_array **array,
                      lw_error *err) {
    return lw_array_wrap(data ? data : "", type, 1, &(int64_t){data ? count : 0}, NULL, array, err);
}

/* It is expanded at once, because matio's arrays do not last. */
static lw_status read_sparse(const lw_mat_reader *reader, const matvar_t *variable,
                             const char *name, lw_array **array, lw_error *err) {
    const mat_sparse_t *sparse = variable->data;
    lw_type type;
    if (!sparse || !find_stored_type(variable, &type))
        return lw_mat_fail_damaged(reader, name, err);
    LW_LOCAL_ARRAY(values);
    LW_LOCAL_ARRAY(rows);
    LW_LOCAL_ARRAY(starts);
    LW_LOCAL_ARRAY(dense);
    LW_TRY(wrap(sparse->data, type, sparse->ndata, &values, err));
    LW_TRY(wrap(sparse->ir, LW_UINT32, sparse->nir, &rows, err));
    LW_TRY(wrap(sparse->jc, LW_UINT32, sparse->njc, &starts, err));
    lw_sparse_matrix matrix = {LW_SPARSE_CSC,
                               {(int64_t)variable->dims[0], (int64_t)variable->dims[1]},
                               values,
                               rows,
                               starts};
    LW_TRY(lw_sparse_array(reader->bytes, matrix, &dense, err));
    LW_TRY(lw_axis_load(&dense, err));
    *array = lw_array_hold(dense);
    return LW_OK;
}

static matvar_t *item(mat_series items, int64_t index) {
    return items.first[index * items.step];
}

static bool are_strings(mat_series items) {
    bool any = false;
    for (int64_t i = 0; i < items.count; i++) {
        if (lw_mat_count(item(items, i)) == 0) continue;
        if (!has_text(item(items, i)) || item(items, i)->dims[0] != 1) return false;
        any = true;
    }
    return any;
}

static bool are_alike(mat_series items) {
    const matvar_t *first = item(items, 0);
    for (int64_t i = 0; i < items.count; i++) {
        const matvar_t *other = item(items, i);
        if (!has_numbers(other) || other->rank != first->rank || other->rank == LW_MAX_AXES ||
            memcmp(other->dims, first->dims, first->rank * sizeof *first->dims) != 0)
            return false;
    }
    return true;
}

/* Vectors are samples. Matrices are layers, unless there are more of them than they have rows. */
static bool are_samples(mat_series items) {
    if (are_strings(items)) return true;
    if (!are_alike(items)) return false;
    int64_t rows = (int64_t)item(items, 0)->dims[0];
    return items.count > 1 && (items.count > rows || rows == lw_mat_count(item(items, 0)));
}

static lw_status stack_numbers(mat_series items, lw_array **array, lw_error *err) {
    const matvar_t *first = item(items, 0);
    int64_t shape[LW_MAX_AXES] = {items.count}, length = lw_mat_count(first);
    int axes = 1;
    for (int axis = 0; axis < first->rank; axis++)
        if (first->dims[axis] > 1) shape[axes++] = (int64_t)first->dims[axis];
    void *data;
    LW_TRY(lw_array_create(LW_FLOAT64, axes, shape, array, &data, err));
    lw_status status = LW_OK;
    for (int64_t i = 0; status == LW_OK && i < items.count; i++) {
        lw_array *sample;
        if ((status = lw_mat_describe(item(items, i), &sample, err)) != LW_OK) break;
        sample->data = item(items, i)->data;
        status = lw_array_copy(sample, LW_FLOAT64, (double *)data + i * length, err);
        lw_array_free(sample);
    }
    if (status != LW_OK) lw_array_free(*array);
    return status;
}

static lw_status add_stack(lw_mat_reader *reader, mat_series items, const char *name,
                           lw_error *err) {
    lw_array *array;

    if (are_strings(items)) {
        lw_strings strings = {0};
        for (int64_t i = 0; i < items.count; i++)
            lw_mat_count(item(items, i)) ? add_rows(item(items, i), &strings)
                                         : lw_strings_add(&strings, NULL, 0);
        LW_TRY(lw_strings_finish(&strings, 1, &items.count, &array, err));
    } else if (are_alike(items)) {
        LW_TRY(stack_numbers(items, &array, err));
    } else {
        return lw_contents_refuse(reader->contents, name,
                                  "has elements of different sizes or kinds, which make no array",
                                  err);
    }
    return lw_layers_take(reader->contents->arrays, name, array, err);
}

enum { EVERY = -1, NO_SUBSCRIPT = -2, OUT_OF_RANGE = -3 };

/* What the key picks of `variable` with "{2}", "(1,3)" or "{:}", which `*length` bytes spell. */
static int64_t find_subscript(const lw_mat_reader *reader, const matvar_t *variable,
                              const char *name, int *length) {
    const char *key = reader->contents->key;
    if (!key || strlen(key) <= strlen(name) || !strchr("{(", key[strlen(name)]))
        return NO_SUBSCRIPT;
    const char *start = key + strlen(name);
    char *at = (char *)start;
    int64_t index = 0, stride = 1, count = lw_mat_count(variable);
    *length = (int)strcspn(start, "})") + 1;
    if (!start[*length - 1]) return OUT_OF_RANGE;
    if (*length == 3 && start[1] == ':') return EVERY;
    for (int axis = 0; axis < variable->rank && (axis == 0 || *at == ','); axis++) {
        int64_t given = strtoll(at + 1, &at, 10);
        if (given < 1 || given > (*at == ',' ? (int64_t)variable->dims[axis] : count / stride))
            return OUT_OF_RANGE;
        index += (given - 1) * stride;
        stride *= (int64_t)variable->dims[axis];
    }
    return at == start + *length - 1 ? index : OUT_OF_RANGE;
}

/* `field` is "" for a cell. */
static lw_status walk_series(lw_mat_reader *reader, const matvar_t *container, mat_series items,
                             const char *name, const char *field, int depth, lw_error *err) {
    lw_pool *pool = &reader->contents->arrays->pool;
    const char *key = reader->contents->key, *dot = *field ? "." : "",
               *marks = *field ? "()" : "{}";
    int length = 0;
    int64_t index = find_subscript(reader, container, name, &length);
    const char *path = lw_pool_format(pool, "%s%.*s%s%s", name, length,
                                      length ? key + strlen(name) : "", dot, field);
    if (!path) return lw_fail_memory(err);
    if (index == OUT_OF_RANGE || (key && !lw_key_covers(key, path) && !lw_key_covers(path, key)))
        return LW_OK;
    if (index == NO_SUBSCRIPT && *field && items.count == 1) index = 0;
    if (index >= 0) return lw_mat_walk(reader, item(items, index), path, depth + 1, err);
    bool asked = *field && key && lw_key_equals(key, path);
    if (index == EVERY || asked || are_samples(items)) return add_stack(reader, items, path, err);
    for (int64_t i = 0; i < items.count; i++) {
        path = lw_pool_format(pool, "%s%c%" PRId64 "%c%s%s", name, marks[0], i + 1, marks[1], dot,
                              field);
        LW_TRY(path ? lw_mat_walk(reader, item(items, i), path, depth + 1, err)
                    : lw_fail_memory(err));
    }
    return LW_OK;
}

static matvar_t **field_of(const lw_mat_reader *reader, matvar_t *variable, const char *wanted) {
    char *const *names = reader->Mat_VarGetStructFieldnames(variable);
    int64_t fields = count_children(reader, variable) / lw_mat_count(variable);
    for (int64_t i = 0; variable->class_type == MAT_C_STRUCT && names && i < fields; i++)
        if (names[i] && strcmp(names[i], wanted) == 0) return (matvar_t **)variable->data + i;
    return NULL;
}

/* The RSA toolbox wraps each dissimilarity matrix in a struct with its name and a colour. Where the
 * whole file is read, the matrices get those names, unless some are missing or taken. */
static lw_status walk_rdms(lw_mat_reader *reader, matvar_t *variable, int depth, bool *done,
                           lw_error *err) {
    int64_t count = lw_mat_count(variable), fields = count_children(reader, variable) / count;
    mat_series rdms = {field_of(reader, variable, "RDM"), count, fields};
    mat_series names = {field_of(reader, variable, "name"), count, fields};
    if (reader->contents->key || !rdms.first || !names.first || !are_strings(names)) return LW_OK;
    LW_LOCAL_POOL(pool);
    LW_LOCAL_ARRAY(array);
    lw_strings strings = {0};
    for (int64_t i = 0; i < count; i++)
        lw_mat_count(item(names, i)) ? add_rows(item(names, i), &strings)
                                     : lw_strings_add(&strings, NULL, 0);
    LW_TRY(lw_strings_finish(&strings, 1, &count, &array, err));
    lw_names all = {array->data, count};
    lw_match twins = {0};
    if (!lw_match_names(all, all, (lw_name_rule){0}, &pool, &twins)) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++)
        if (!all.items[i] || !*all.items[i] || twins.ambiguous[i] ||
            lw_layers_find(reader->contents->arrays, all.items[i]) >= 0)
            return LW_OK;
    for (int64_t i = 0; i < count; i++)
        LW_TRY(lw_mat_walk(reader, item(rdms, i), all.items[i], depth + 1, err));
    *done = true;
    return LW_OK;
}

static lw_status walk_container(lw_mat_reader *reader, matvar_t *variable, const char *name,
                                int depth, lw_error *err) {
    int64_t count = lw_mat_count(variable), fields = count_children(reader, variable) / count;
    char *const *names = reader->Mat_VarGetStructFieldnames(variable);
    bool done = false;
    LW_TRY(walk_rdms(reader, variable, depth, &done, err));
    for (int64_t i = 0; !done && i < fields; i++) {
        mat_series items = {(matvar_t **)variable->data + i, count, fields};
        const char *field = variable->class_type == MAT_C_CELL ? "" : names ? names[i] : NULL;
        LW_TRY(field ? walk_series(reader, variable, items, name, field, depth, err)
                     : lw_mat_fail_damaged(reader, name, err));
    }
    return LW_OK;
}

lw_status lw_mat_walk(lw_mat_reader *reader, matvar_t *variable, const char *name, int depth,
                      lw_error *err) {
    lw_contents *contents = reader->contents;
    lw_array *array;
    LW_TRY(lw_check_nesting(depth, ++reader->visited, err));
    if (variable && lw_mat_is_object(variable))
        return lw_contents_refuse(contents, name, LW_MAT_OBJECT, err);
    if (!variable || lw_mat_count(variable) <= 0)
        return lw_contents_refuse(contents, name, "is empty", err);
    if (variable->class_type == MAT_C_CELL || variable->class_type == MAT_C_STRUCT)
        return walk_container(reader, variable, name, depth, err);
    if (variable->isComplex)
        return lw_contents_refuse(contents, name, "holds complex numbers; save abs(x)", err);
    if (variable->rank > LW_MAX_AXES)
        return lw_contents_refuse(contents, name, "has more than 16 axes", err);
    if (has_numbers(variable)) {
        LW_TRY(take_numbers(variable, &array, err));
    } else if (has_text(variable)) {
        lw_strings strings = {0};
        add_rows(variable, &strings);
        LW_TRY(
            lw_strings_finish(&strings, 1, (int64_t[]){(int64_t)variable->dims[0]}, &array, err));
    } else if (variable->class_type == MAT_C_SPARSE) {
        LW_TRY(read_sparse(reader, variable, name, &array, err));
    } else {
        return lw_contents_refuse(contents, name, "is damaged, or of a kind that is not read", err);
    }
    return lw_layers_take(contents->arrays, name, array, err);
}

#endif
