/* HDF5: every data set under its path. One that is stored in one piece is mapped, and any other is
 * unpacked only while it is being read. Links to other files are not followed. The signature
 * is that of the HDF5 File Format Specification; the library reads the rest. */
#include <stdlib.h>

#include "data/text/string_array.h"
#include "io/formats/optional/library.h"

/* The signature may follow a block of the user's own, whose size is a power of two. */
static bool recognises(const lw_array *bytes) {
    for (int64_t at = 0; at + 8 <= bytes->rows; at = at ? 2 * at : 512)
        if (memcmp((const char *)bytes->data + at, "\x89HDF\r\n\x1a\n", 8) == 0) return true;
    return false;
}

#ifdef LW_HDF5_LIBRARY

/* clang-format off */
#define CALLS(X) \
    X(H5Fopen) X(H5Fclose) X(H5Literate) X(H5Oopen) \
    X(H5Iget_type) X(H5Idec_ref) X(H5Dget_type) X(H5Dget_space) X(H5Dget_create_plist) \
    X(H5Dget_offset) X(H5Dget_storage_size) X(H5Dread) X(H5Pget_external_count) X(H5Pget_layout) \
    X(H5Sget_simple_extent_ndims) X(H5Sget_simple_extent_dims) X(H5Sget_simple_extent_npoints) \
    X(H5Tget_class) X(H5Tget_size) X(H5Tget_sign) X(H5Tget_order) X(H5Tget_ebias) \
    X(H5Tget_precision) X(H5Tis_variable_str) X(H5free_memory)
/* clang-format on */

typedef struct {
    CALLS(LW_CALL_MEMBER)
    const lw_array *bytes;
    hid_t file;
    lw_hdf5_guard guard;
    lw_contents *contents;
    int64_t visited;
} hdf5_reader;

typedef struct {
    const char *path;
    hid_t id, type, space, properties;
    int axes;
    int64_t shape[LW_MAX_AXES], count;
} data_set;

static lw_status fail_damaged(const hdf5_reader *r, const char *path, lw_error *err) {
    return lw_fail_in(err, LW_ERR_FORMAT, r->bytes->file,
                      "'%.200s' is damaged, or packed by a filter that is not installed (h5py's "
                      "lzf is one); save it again, with gzip or no compression",
                      path);
}

static void close_file(const hdf5_reader *r) {
    if (r->file >= 0) r->H5Fclose(r->file);
    lw_library_leave(&r->guard);
}

static lw_status open_file(const lw_array *bytes, hdf5_reader *r, lw_error *err) {
    static const char *const names[] = {CALLS(LW_CALL_NAME) NULL};
    const unsigned read_only = 0; /* H5F_ACC_RDONLY, a macro that calls the library */
    *r = (hdf5_reader){.bytes = bytes};
    LW_TRY(lw_library_enter(bytes, LW_HDF5_LIBRARY, names, r, &r->guard, err));
    if ((r->file = r->H5Fopen(bytes->file, read_only, H5P_DEFAULT)) >= 0) return LW_OK;
    close_file(r);
    return lw_fail_in(err, LW_ERR_FORMAT, bytes->file,
                      "the HDF5 file is truncated or damaged, or a program still has it open for "
                      "writing");
}

static void release(const hdf5_reader *r, hid_t id) {
    if (id >= 0) r->H5Idec_ref(id);
}

/* Reads the elements in the file's own type; lw_cells converts them. */
static lw_status read_raw(const hdf5_reader *r, const char *path, int64_t size, void **data,
                          lw_error *err) {
    LW_TRY(lw_bytes_check_unpacking(r->bytes, size, err));
    void *block = calloc(size + 1, 1);
    if (!block) return lw_fail_memory(err);
    hid_t id = r->H5Oopen(r->file, path, H5P_DEFAULT);
    hid_t type = r->H5Dget_type(id), space = r->H5Dget_space(id);
    bool whole = lw_product(r->H5Sget_simple_extent_npoints(space), r->H5Tget_size(type)) == size &&
                 r->H5Dread(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, block) >= 0;
    release(r, space);
    release(r, type);
    release(r, id);
    *data = whole ? block : NULL;
    if (!whole) free(block);
    return whole ? LW_OK : fail_damaged(r, path, err);
}

static lw_status load(void *context, void **data, lw_error *err) {
    const lw_packed *wanted = context;
    hdf5_reader r;
    LW_TRY(open_file(wanted->bytes, &r, err));
    lw_status status = read_raw(&r, wanted->name, wanted->size, data, err);
    close_file(&r);
    return status;
}

static bool find_type(const hdf5_reader *r, hid_t id, lw_type *type) {
    H5T_class_t class = r->H5Tget_class(id);
    size_t size = r->H5Tget_size(id);
    if (size == 0 || size > 8 || (size & (size - 1)) || r->H5Tget_precision(id) != 8 * size)
        return false;
    if (class == H5T_FLOAT) {
        bool half = r->H5Tget_ebias(id) == 15;
        *type = size == 8 ? LW_FLOAT64 : size == 4 ? LW_FLOAT32 : half ? LW_FLOAT16 : LW_BFLOAT16;
        return size > 1;
    }
    *type = (r->H5Tget_sign(id) == H5T_SGN_NONE ? LW_UINT8 : LW_INT8) + __builtin_ctzl(size);
    return class == H5T_INTEGER || class == H5T_ENUM; /* h5py stores booleans as the latter */
}

static lw_status view_numbers(const hdf5_reader *r, const data_set *set, lw_type type,
                              lw_array **array, lw_error *err) {
    haddr_t offset = r->H5Dget_offset(set->id);
    lw_packed later = {r->bytes, set->path, lw_product(set->count, lw_type_size(type))};
    if (r->H5Pget_layout(set->properties) == H5D_CONTIGUOUS && offset <= INT64_MAX) {
        LW_TRY(lw_bytes_view(r->bytes, (int64_t)offset, type, set->axes, set->shape, array, err));
    } else {
        LW_TRY(lw_bytes_check_ratio(r->bytes, (double)set->count * lw_type_size(type), err));
        LW_TRY(lw_array_describe(type, set->axes, set->shape, array, err));
        LW_TRY(lw_bytes_defer(later, load, array, err));
    }
    (*array)->swapped = (r->H5Tget_order(set->type) == H5T_ORDER_BE) != LW_BIG_ENDIAN_HOST;
    return LW_OK;
}

static lw_status read_strings(const hdf5_reader *r, const data_set *set, lw_array **array,
                              lw_error *err) {
    int64_t size = (int64_t)r->H5Tget_size(set->type);
    bool pointers = r->H5Tis_variable_str(set->type) > 0;
    void *data;
    if (lw_product(set->count, size) < 0) return fail_damaged(r, set->path, err);
    LW_TRY(read_raw(r, set->path, set->count * size, &data, err));
    lw_strings strings = {0};
    for (int64_t i = 0; i < set->count; i++) {
        char *text = pointers ? ((char **)data)[i] : (char *)data + i * size;
        lw_strings_add(&strings, text, pointers && text ? (int64_t)strlen(text) : size);
        if (pointers) r->H5free_memory(text);
    }
    free(data);
    return lw_strings_finish(&strings, set->axes, set->shape, array, err);
}

/* Why the data set is not read, or NULL once its shape is known. */
static const char *measure(const hdf5_reader *r, data_set *set) {
    hsize_t lengths[H5S_MAX_RANK];
    set->axes = r->H5Sget_simple_extent_ndims(set->space);
    set->count = r->H5Sget_simple_extent_npoints(set->space);
    if (set->axes < 0 || set->axes > LW_MAX_AXES) return "has more than 16 axes";
    if (set->count <= 0) return "is empty";
    if (r->H5Pget_external_count(set->properties) > 0 ||
        r->H5Pget_layout(set->properties) == H5D_VIRTUAL)
        return "lies in other files; name those instead";
    if (r->H5Dget_storage_size(set->id) == 0) return "was declared, but never written";
    r->H5Sget_simple_extent_dims(set->space, lengths, NULL);
    for (int axis = 0; axis < set->axes; axis++) set->shape[axis] = (int64_t)lengths[axis];
    return NULL;
}

static lw_status add_data_set(const hdf5_reader *r, data_set *set, lw_error *err) {
    if (set->type < 0 || set->space < 0 || set->properties < 0)
        return fail_damaged(r, set->path, err);
    const char *refusal = measure(r, set);
    lw_type type;
    lw_array *array;
    if (refusal) return lw_contents_refuse(r->contents, set->path, refusal, err);
    if (r->H5Tget_class(set->type) == H5T_STRING)
        LW_TRY(read_strings(r, set, &array, err));
    else if (find_type(r, set->type, &type))
        LW_TRY(view_numbers(r, set, type, &array, err));
    else
        return lw_contents_refuse(r->contents, set->path,
                                  "holds neither real numbers of up to 64 bits nor strings", err);
    return lw_layers_take(r->contents->arrays, set->path, array, err);
}

typedef struct {
    const char **paths;
    int64_t count, capacity;
    const char *parent;
    lw_pool pool;
} children;

static herr_t list_child(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    children *found = context;
    (void)group;
    if (link->type != H5L_TYPE_HARD) return 0;
    const char *path =
        lw_pool_format(&found->pool, "%s%s%s", found->parent, *found->parent ? "/" : "", name);
    found->pool.failed |=
        !lw_reserve(&found->paths, &found->capacity, found->count + 1, sizeof path);
    if (found->pool.failed) return -1;
    found->paths[found->count++] = path;
    return 0;
}

static int compare_paths(const void *a, const void *b) {
    return lw_natural_compare(*(const char *const *)a, *(const char *const *)b);
}

static lw_status visit(hdf5_reader *r, const char *path, int depth, lw_error *err);

static lw_status visit_group(hdf5_reader *r, hid_t group, const char *path, int depth,
                             lw_error *err) {
    children found = {.parent = path};
    lw_status status = LW_OK;
    /* The first fails unless the file keeps the order of creation. */
    if (r->H5Literate(group, H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL, list_child, &found) < 0) {
        found.count = 0;
        if (r->H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, list_child, &found) < 0)
            status =
                found.pool.failed ? lw_fail_memory(err) : fail_damaged(r, *path ? path : "/", err);
        if (found.count) qsort(found.paths, found.count, sizeof *found.paths, compare_paths);
    }
    const char *key = r->contents->key;
    for (int64_t i = 0; status == LW_OK && i < found.count; i++)
        if (!key || lw_key_covers(key, found.paths[i]) || lw_key_covers(found.paths[i], key))
            status = visit(r, found.paths[i], depth + 1, err);
    free(found.paths);
    lw_pool_free(&found.pool);
    return status;
}

static lw_status visit(hdf5_reader *r, const char *path, int depth, lw_error *err) {
    LW_TRY(lw_check_nesting(depth, ++r->visited, err));
    hid_t id = r->H5Oopen(r->file, *path ? path : "/", H5P_DEFAULT);
    if (id < 0) return fail_damaged(r, path, err);
    lw_status status = LW_OK;
    if (r->H5Iget_type(id) == H5I_GROUP) {
        status = visit_group(r, id, path, depth, err);
    } else if (r->H5Iget_type(id) == H5I_DATASET) {
        data_set set = {path, id, r->H5Dget_type(id), r->H5Dget_space(id),
                        r->H5Dget_create_plist(id)};
        status = add_data_set(r, &set, err);
        release(r, set.properties);
        release(r, set.space);
        release(r, set.type);
    }
    release(r, id);
    return status;
}

static lw_status read_hdf5(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    hdf5_reader r;
    LW_TRY(open_file(bytes, &r, err));
    r.contents = contents;
    lw_status status = visit(&r, "", 0, err);
    close_file(&r);
    return status;
}

#else

static lw_status read_hdf5(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    (void)bytes, (void)contents;
    return lw_library_absent("h5py", err);
}

#endif

const lw_format lw_format_hdf5 = {".h5 .hdf5 .hdf .nwb", recognises, read_hdf5};
