/* NumPy's .npz: a zip archive of .npy files. A member is unpacked only while it is being read. */
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "core/error.h"
#include "io/format.h"
#include "io/npy.h"

enum { DEFLATE_RATIO = 1032 }; /* the most that deflate can shrink data by */

typedef struct {
    const lw_array *bytes;
    zip_uint64_t index;
    int64_t header_length, size;
} member;

static lw_status open_archive(const lw_array *bytes, zip_t **archive, lw_error *err) {
    zip_source_t *source = zip_source_buffer_create(bytes->data, bytes->rows, 0, NULL);
    if (!source) return lw_fail_memory(err);
    *archive = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (*archive) return LW_OK;
    zip_source_free(source);
    return lw_fail_in(err, LW_ERR_FORMAT, bytes->file,
                      "the npz archive is truncated or damaged; save or copy it again");
}

static lw_status fail_damaged(const lw_array *bytes, zip_t *archive, zip_uint64_t index,
                              lw_error *err) {
    const char *name = zip_get_name(archive, index, 0);
    return lw_fail_in(err, LW_ERR_FORMAT, bytes->file,
                      "the member '%s' is truncated or damaged; save or copy the file again",
                      name ? name : "");
}

static lw_status unpack(const member *wanted, zip_t *archive, char *data, lw_error *err) {
    zip_file_t *file = zip_fopen_index(archive, wanted->index, 0);
    char end;
    /* Reading to the end makes libzip compare the checksum. */
    bool whole = file && zip_fread(file, data, wanted->header_length) == wanted->header_length &&
                 zip_fread(file, data, wanted->size) == wanted->size &&
                 zip_fread(file, &end, 1) >= 0;
    if (file) zip_fclose(file);
    return whole ? LW_OK : fail_damaged(wanted->bytes, archive, wanted->index, err);
}

static lw_status load_member(void *context, void **data, lw_error *err) {
    const member *wanted = context;
    zip_t *archive;
    LW_TRY(lw_memory_check(wanted->size, "unpacking an npz member",
                           "save that layer with numpy.save, which is not copied", err));
    LW_TRY(open_archive(wanted->bytes, &archive, err));
    char *block = lw_allocate(LW_MAX(wanted->size, wanted->header_length), 1);
    lw_status status = block ? unpack(wanted, archive, block, err) : lw_fail_memory(err);
    zip_discard(archive);
    if (status == LW_OK)
        *data = block;
    else
        free(block);
    return status;
}

static lw_status read_header(const lw_array *bytes, zip_t *archive, zip_uint64_t index,
                             lw_npy_header *header, lw_error *err) {
    char start[LW_NPY_HEADER_LIMIT];
    zip_file_t *file = zip_fopen_index(archive, index, 0);
    int64_t size = file ? zip_fread(file, start, sizeof start) : -1;
    if (file) zip_fclose(file);
    return size < 0 ? fail_damaged(bytes, archive, index, err)
                    : lw_npy_parse(start, size, bytes->file, header, err);
}

static lw_status add_member(const lw_array *bytes, zip_t *archive, zip_uint64_t index,
                            lw_layers *entries, lw_error *err) {
    zip_stat_t about;
    if (zip_stat_index(archive, index, 0, &about) != 0)
        return fail_damaged(bytes, archive, index, err);
    size_t length = strlen(about.name);
    if (length < 4 || strcmp(about.name + length - 4, ".npy") != 0) return LW_OK;

    lw_npy_header header;
    lw_array *array;
    LW_TRY(read_header(bytes, archive, index, &header, err));
    LW_TRY(lw_array_describe(header.type, header.axes, header.shape, &array, err));
    lw_npy_arrange(&header, array);
    int64_t size = array->rows * array->columns * lw_type_size(array->type);
    member *context = LW_NEW(&array->pool, member, 1);
    const char *key = lw_pool_format(&array->pool, "%.*s", (int)length - 4, about.name);
    lw_status status = context && key ? LW_OK : lw_fail_memory(err);
    if ((zip_uint64_t)size + header.length > about.size || size / DEFLATE_RATIO > bytes->rows)
        status = fail_damaged(bytes, archive, index, err);
    if (status == LW_OK) {
        *context = (member){bytes, index, header.length, size};
        array->context = context;
        array->load = load_member;
        array->parent = lw_array_hold(bytes);
        status = lw_layers_add(entries, key, array, err);
    }
    lw_array_free(array);
    return status;
}

static bool recognises(const lw_array *bytes) {
    return lw_bytes_start_with(bytes, "PK\3\4", 4) || lw_bytes_start_with(bytes, "PK\5\6", 4);
}

static lw_status read_npz(const lw_array *bytes, lw_layers *entries, lw_error *err) {
    zip_t *archive;
    LW_TRY(open_archive(bytes, &archive, err));
    lw_status status = LW_OK;
    for (zip_int64_t i = 0; status == LW_OK && i < zip_get_num_entries(archive, 0); i++)
        status = add_member(bytes, archive, i, entries, err);
    zip_discard(archive);
    return status;
}

const lw_format lw_format_npz = {recognises, read_npz};
