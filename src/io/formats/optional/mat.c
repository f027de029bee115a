/* MATLAB's MAT files of versions 4 to 7.3, through matio. A plain array is unpacked only while it
 * is being read; a struct or a cell is read whole. MathWorks' "MAT-File Format" specifies the
 * header and the tags. */
#include <stdlib.h>

#include "io/formats/optional/library.h"

enum { HEADER = 128, TAG = 8, MOST_WIDENING = 8 /* doubles may be stored as bytes */ };

/* Version 4 has no signature. Each variable has a header of five integers: its type as the decimal
 * digits MOPT (byte order, 0, precision, class), rows, columns, whether it is complex, and the
 * length of the name that follows. Returns where the next one starts, or -1. */
static int64_t skip_version_4(const lw_array *bytes, int64_t at) {
    static const int64_t sizes[] = {8, 4, 4, 2, 2, 1};
    const char *data = (const char *)bytes->data + at;
    int64_t field[5];
    if (bytes->rows - at < 20) return -1;
    bool big = lw_unsigned_at(data, 4, false) >= 1000;
    for (int64_t i = 0; i < 5; i++) field[i] = (int64_t)lw_unsigned_at(data + 4 * i, 4, big);
    int64_t type = field[0] - (big ? 1000 : 0), name = field[4];
    if (type < 0 || type >= 60 || type % 10 > 2 || field[3] > 1 || name < 2 ||
        name > bytes->rows - at - 20 || (int64_t)strnlen(data + 20, name) != name - 1)
        return -1;
    int64_t size = lw_product(lw_product(field[1], field[2]), sizes[type / 10] * (1 + field[3]));
    return size < 0 || size > INT64_MAX / 2 ? -1 : at + 20 + name + size;
}

static bool is_version_4(const lw_array *bytes) {
    return skip_version_4(bytes, 0) > 0;
}

static bool recognises(const lw_array *bytes) {
    if (is_version_4(bytes)) return true;
    if (bytes->rows < HEADER)
        return lw_bytes_start_with(bytes, "MATLAB 5.0 MAT", 14) ||
               lw_bytes_start_with(bytes, "MATLAB 7.3 MAT", 14);
    const char *version = (const char *)bytes->data + HEADER - 4;
    return memcmp(version, "\0\1IM", 4) == 0 || memcmp(version, "\1\0MI", 4) == 0 ||
           memcmp(version, "\0\2IM", 4) == 0;
}

#ifdef LW_MATIO_LIBRARY
#include "io/formats/optional/mat_values.h"

typedef struct {
    matvar_t **items;
    int64_t count, capacity;
} variables;

static lw_status fail_file(const lw_array *bytes, lw_error *err) {
    return lw_fail_in(err, LW_ERR_FORMAT, bytes->file,
                      "the MAT file is truncated or damaged; save or copy it again");
}

static lw_status open_file(const lw_array *bytes, lw_mat_reader *reader, lw_error *err) {
    static const char *const names[] = {LW_MATIO_CALLS(LW_CALL_NAME) NULL};
    *reader = (lw_mat_reader){.bytes = bytes};
    if (bytes->rows < HEADER && !is_version_4(bytes)) return fail_file(bytes, err);
    LW_TRY(lw_library_enter(bytes, LW_MATIO_LIBRARY, names, reader, &reader->guard, err));
    if ((reader->file = reader->Mat_Open(bytes->file, MAT_ACC_RDONLY))) return LW_OK;
    lw_library_leave(&reader->guard);
    return fail_file(bytes, err);
}

static void close_file(const lw_mat_reader *reader) {
    reader->Mat_Close(reader->file);
    lw_library_leave(&reader->guard);
}

static lw_status load(void *context, void **data, lw_error *err) {
    const lw_packed *wanted = context;
    lw_mat_reader reader;
    LW_TRY(lw_bytes_check_unpacking(wanted->bytes, wanted->size, err));
    LW_TRY(open_file(wanted->bytes, &reader, err));
    matvar_t *variable = reader.Mat_VarRead(reader.file, wanted->name);
    bool whole = variable && variable->data && lw_mat_is_numeric(variable) &&
                 variable->nbytes == (size_t)wanted->size;
    if (whole) {
        *data = variable->data;
        variable->data = NULL;
    }
    reader.Mat_VarFree(variable);
    close_file(&reader);
    return whole ? LW_OK : lw_mat_fail_damaged(&reader, wanted->name, err);
}

/* matio takes a truncated file for a shorter one. Returns the number of variables, or -1. */
static int64_t count_elements(const lw_array *bytes) {
    const char *data = bytes->data;
    int64_t at = HEADER, count = 0;
    if (is_version_4(bytes)) {
        for (at = 0; at >= 0 && at < bytes->rows; count++) at = skip_version_4(bytes, at);
        return at == bytes->rows ? count : -1;
    }
    bool big = data[HEADER - 2] != 'I';
    for (; at + TAG <= bytes->rows; count++)
        at += TAG + (int64_t)lw_unsigned_at(data + at + 4, 4, big);
    return at == bytes->rows ? count : -1;
}

static lw_status keep(const lw_mat_reader *reader, matvar_t *variable, variables *found,
                      lw_error *err) {
    bool named = variable && variable->name && *variable->name;
    if (named && lw_reserve(&found->items, &found->capacity, found->count + 1, sizeof variable)) {
        found->items[found->count++] = variable;
        return LW_OK;
    }
    reader->Mat_VarFree(variable);
    return named ? lw_fail_memory(err) : LW_OK;
}

static lw_status list_elements(lw_mat_reader *reader, variables *found, lw_error *err) {
    int64_t count = count_elements(reader->bytes);
    if (count < 0) return fail_file(reader->bytes, err);
    LW_TRY(lw_check_nesting(0, count, err));
    for (int64_t i = 0; i < count; i++) {
        matvar_t *variable = reader->Mat_VarReadNextInfo(reader->file);
        if (!variable) return fail_file(reader->bytes, err);
        bool object = variable->class_type == MAT_C_OPAQUE && !variable->name;
        LW_TRY(keep(reader, variable, found, err));
        if (object && !reader->contents->refusal_count)
            LW_TRY(lw_contents_refuse(reader->contents, LW_NAMELESS, LW_MAT_OBJECT, err));
    }
    return LW_OK;
}

static lw_status list_version_7_3(lw_mat_reader *reader, variables *found, lw_error *err) {
    size_t count = 0;
    char *const *names = reader->Mat_GetDir(reader->file, &count);
    if (!names || count == 0) return fail_file(reader->bytes, err);
    LW_TRY(lw_check_nesting(0, (int64_t)count, err));
    for (size_t i = 0; i < count; i++) {
        if (!names[i]) continue;
        matvar_t *variable = reader->Mat_VarReadInfo(reader->file, names[i]);
        LW_TRY(variable ? keep(reader, variable, found, err)
                        : lw_contents_refuse(reader->contents, names[i], LW_MAT_OBJECT, err));
    }
    return LW_OK;
}

static int compare_names(const void *a, const void *b) {
    return lw_natural_compare((*(matvar_t *const *)a)->name, (*(matvar_t *const *)b)->name);
}

/* MATLAB saves a whole workspace in the order of the alphabet, which is nobody's choice. */
static void sort_unless_chosen(variables *found) {
    for (int64_t i = 1; i < found->count; i++)
        if (strcmp(found->items[i - 1]->name, found->items[i]->name) > 0) return;
    if (found->count) qsort(found->items, found->count, sizeof *found->items, compare_names);
}

static lw_status add_variable(lw_mat_reader *reader, matvar_t *variable, lw_error *err) {
    const char *key = reader->contents->key, *name = variable->name;
    if (key && !lw_key_covers(name, key)) return LW_OK;
    if (lw_mat_is_object(variable))
        return lw_contents_refuse(reader->contents, name, LW_MAT_OBJECT, err);
    double size = lw_mat_size(reader, variable, 0);
    if (size > (double)reader->bytes->rows * LW_DEFLATE_RATIO * MOST_WIDENING)
        return lw_mat_fail_damaged(reader, name, err);
    LW_TRY(lw_bytes_check_ratio(reader->bytes, size, err));
    if (lw_mat_is_numeric(variable) && size > 0) {
        lw_array *array;
        LW_TRY(lw_mat_describe(variable, &array, err));
        lw_packed later = {reader->bytes, name,
                           array->rows * array->columns * lw_type_size(array->type)};
        LW_TRY(lw_bytes_defer(later, load, &array, err));
        return lw_layers_take(reader->contents->arrays, name, array, err);
    }
    LW_TRY(lw_bytes_check_unpacking(reader->bytes, size, err));
    if (lw_mat_count(variable) > 0 && reader->Mat_VarReadDataAll(reader->file, variable) != 0)
        return lw_mat_fail_damaged(reader, name, err);
    return lw_mat_walk(reader, variable, name, 1, err);
}

/* hdf5storage pads the name of a class so that matio loses its last letter, and then knows none. */
static bool is_from_hdf5storage(const lw_array *bytes) {
    return lw_bytes_start_with(bytes, "MATLAB 7.3", 10) && bytes->rows >= HEADER &&
           (memmem(bytes->data, HEADER, "hdf5storage", 11) ||
            memmem(bytes->data, HEADER, "CPython", 7));
}

extern const lw_format lw_format_hdf5;

static lw_status read_mat(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    if (is_from_hdf5storage(bytes)) return lw_format_hdf5.read(bytes, contents, err);
    lw_mat_reader reader;
    variables found = {0};
    LW_TRY(open_file(bytes, &reader, err));
    reader.contents = contents;
    bool hdf5 = !is_version_4(bytes) && ((const char *)bytes->data)[HEADER - 3] == 2;
    lw_status status = (hdf5 ? list_version_7_3 : list_elements)(&reader, &found, err);
    sort_unless_chosen(&found);
    for (int64_t i = 0; i < found.count; i++) {
        if (status == LW_OK) status = add_variable(&reader, found.items[i], err);
        reader.Mat_VarFree(found.items[i]);
    }
    free(found.items);
    close_file(&reader);
    return status;
}

#else

static lw_status read_mat(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    (void)bytes, (void)contents;
    return lw_library_absent("scipy.io.loadmat (h5py for version 7.3)", err);
}

#endif

const lw_format lw_format_mat = {".mat", recognises, read_mat};
