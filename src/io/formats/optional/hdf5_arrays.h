/* An open HDF5 file, and its data sets and attributes as arrays. */
#ifndef LW_IO_FORMATS_OPTIONAL_HDF5_ARRAYS_H
#define LW_IO_FORMATS_OPTIONAL_HDF5_ARRAYS_H

#include "io/formats/optional/library.h"

/* clang-format off */
#define LW_HDF5_CALLS(X) \
    X(H5Fopen) X(H5Fclose) X(H5Fget_name) X(H5Literate) X(H5Lexists) X(H5Oopen) \
    X(H5Iget_type) X(H5Idec_ref) X(H5Dget_type) X(H5Dget_space) X(H5Dget_create_plist) \
    X(H5Dget_offset) X(H5Dget_storage_size) X(H5Dread) X(H5Pget_external_count) X(H5Pget_layout) \
    X(H5Aexists) X(H5Aexists_by_name) X(H5Aopen) X(H5Aget_type) X(H5Aget_space) X(H5Aread) \
    X(H5Sget_simple_extent_ndims) X(H5Sget_simple_extent_dims) X(H5Sget_simple_extent_npoints) \
    X(H5Tget_class) X(H5Tget_size) X(H5Tget_sign) X(H5Tget_order) X(H5Tget_ebias) \
    X(H5Tget_precision) X(H5Tis_variable_str) X(H5Tget_nmembers) X(H5Tget_member_index) \
    X(H5Rdereference2) X(H5free_memory)
/* clang-format on */

typedef struct {
    LW_HDF5_CALLS(LW_CALL_MEMBER)
    const lw_array *bytes;
    hid_t file;
    lw_hdf5_guard guard;
} lw_hdf5_file;

/* Between these two, no array of an HDF5 or MAT file may be loaded: that would wait for this one.
 */
lw_status lw_hdf5_open(const lw_array *bytes, lw_hdf5_file *file, lw_error *err);
void lw_hdf5_close(const lw_hdf5_file *file);

enum { LW_HDF5_ELSEWHERE = -2 }; /* the id of what lies in another file */

/* A group or a data set. `id` is negative where there is none. */
typedef struct {
    const lw_hdf5_file *file;
    hid_t id;
    const char *path;
} lw_hdf5_object;

/* Declares an object that is closed when its block is left. */
#define LW_LOCAL_OBJECT(name) __attribute__((cleanup(lw_hdf5_release))) lw_hdf5_object name
void lw_hdf5_release(const lw_hdf5_object *object);

/* Borrows `path`, where "" is the root and NULL is nothing. */
lw_hdf5_object lw_hdf5_object_at(const lw_hdf5_file *file, const char *path);

/* The member of a group, with its path in `pool`. */
lw_hdf5_object lw_hdf5_member(lw_hdf5_object group, const char *name, lw_pool *pool);

/* What an object holds: an array, or else the reason why not, for lw_contents_refuse. */
typedef struct {
    lw_array *array;
    const char *refusal;
} lw_hdf5_value;

#define LW_LOCAL_VALUE(name) __attribute__((cleanup(lw_hdf5_value_free))) lw_hdf5_value name = {0}
static inline void lw_hdf5_value_free(lw_hdf5_value *value) {
    lw_array_free(value->array);
    value->array = NULL;
}

/* The elements as stored. Numbers in one piece are mapped; other numbers are unpacked while in
 * use, unless they are wanted `now`. */
lw_status lw_hdf5_data_set(lw_hdf5_object set, bool now, lw_hdf5_value *value, lw_error *err);

/* `*array` has one axis. It is NULL if the attribute is absent or holds no numbers or strings. */
lw_status lw_hdf5_attribute(lw_hdf5_object object, const char *name, lw_array **array,
                            lw_error *err);

/* An attribute's first string, or "". */
lw_status lw_hdf5_word(lw_hdf5_object object, const char *name, lw_phrase *word, lw_error *err);

/* Up to `most` of an attribute's numbers. `count` says how many, and may be NULL. */
lw_status lw_hdf5_numbers(lw_hdf5_object object, const char *name, int most, double *numbers,
                          int *count, lw_error *err);

static inline bool lw_hdf5_has(lw_hdf5_object object, const char *attribute) {
    return object.file->H5Aexists(object.id, attribute) > 0;
}

static inline bool lw_hdf5_is_group(lw_hdf5_object object) {
    return object.file->H5Iget_type(object.id) == H5I_GROUP;
}

lw_status lw_hdf5_fail_damaged(const lw_hdf5_file *file, const char *path, lw_error *err);

#endif
