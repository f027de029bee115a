/* NumPy's .npz: a zip archive of .npy files. A stored member is mapped, and a compressed one is
 * unpacked only while it is being read. PKWARE's APPNOTE.TXT specifies the records. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "io/formats/contents.h"
#include "io/formats/npy.h"
#include "io/formats/sparse.h"

enum { LOCAL_RECORD = 30, LONGEST_DESCRIPTOR = 24 };

/* libzip's own codes often hide a failed allocation, so errno is watched from here on. */
static lw_status open_archive(const lw_array *bytes, zip_t **archive, lw_error *err) {
    errno = 0;
    zip_source_t *source = zip_source_buffer_create(bytes->data, bytes->rows, 0, NULL);
    if (!source) return lw_fail_memory(err);
    *archive = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (*archive) return LW_OK;
    zip_source_free(source);
    if (errno == ENOMEM) return lw_fail_memory(err);
    return lw_fail_in(err, LW_ERR_FORMAT, bytes->file,
                      "the npz archive is truncated or damaged; save or copy it again");
}

static lw_status fail_damaged(const lw_packed *member, lw_error *err) {
    if (errno == ENOMEM) return lw_fail_memory(err);
    return lw_fail_in(err, LW_ERR_FORMAT, member->bytes->file,
                      "the member '%.200s' is truncated or damaged; save or copy the file again",
                      member->name);
}

static lw_status unpack(const lw_packed *wanted, zip_t *archive, void **data, lw_error *err) {
    int64_t skipped = wanted->offset, size = wanted->size;
    LW_TRY(lw_bytes_check_unpacking(wanted->bytes, size, err));
    char *block = lw_allocate(LW_MAX(size, skipped), 1), end;
    if (!block) return lw_fail_memory(err);
    zip_file_t *file = zip_fopen_index(archive, wanted->index, 0);
    /* Reading to the end makes libzip compare the checksum. */
    bool whole = file && zip_fread(file, block, skipped) == skipped &&
                 zip_fread(file, block, size) == size && zip_fread(file, &end, 1) >= 0;
    if (file) zip_fclose(file);
    if (!whole) free(block);
    *data = whole ? block : NULL;
    return whole ? LW_OK : fail_damaged(wanted, err);
}

static lw_status load_member(void *context, void **data, lw_error *err) {
    const lw_packed *wanted = context;
    zip_t *archive;
    LW_TRY(open_archive(wanted->bytes, &archive, err));
    lw_status status = unpack(wanted, archive, data, err);
    zip_discard(archive);
    return status;
}

static lw_status unpack_now(const lw_packed *found, zip_t *archive, const lw_npy_header *header,
                            lw_array **array, lw_error *err) {
    void *data = NULL;
    LW_TRY(unpack(found, archive, &data, err));
    lw_array unpacked = {.data = data, .rows = found->size};
    lw_status status = lw_npy_array(header, &unpacked, 0, array, err);
    free(data);
    return status;
}

/* libzip does not tell where a member lies, so this follows the records from `*next` on. Returns -1
 * where they are not in the directory's order. */
static int64_t locate(const lw_array *bytes, const zip_stat_t *about, int64_t *next) {
    const char *data = bytes->data;
    int64_t room = LW_MIN(bytes->rows - *next, LONGEST_DESCRIPTOR + 4);
    const char *record = memmem(data + *next, room, "PK\3\4", 4);
    if (!record || data + bytes->rows - record < LOCAL_RECORD) return -1;
    size_t name_length = lw_unsigned_at(record + 26, 2, false);
    int64_t start =
        record - data + LOCAL_RECORD + name_length + lw_unsigned_at(record + 28, 2, false);
    if (start > bytes->rows || about->comp_size > (uint64_t)(bytes->rows - start) ||
        name_length != strlen(about->name) ||
        memcmp(record + LOCAL_RECORD, about->name, name_length) != 0)
        return -1;
    *next = start + (int64_t)about->comp_size;
    return start;
}

static lw_status add_array(lw_packed member, zip_t *archive, const zip_stat_t *about, int64_t start,
                           lw_contents *contents, lw_error *err) {
    const char *key =
        lw_pool_format(&contents->arrays->pool, "%.*s", (int)strlen(about->name) - 4, about->name);
    if (!key) return lw_fail_memory(err);
    char head[LW_NPY_HEADER_LIMIT];
    zip_file_t *file = zip_fopen_index(archive, member.index, 0);
    int64_t length = file ? zip_fread(file, head, sizeof head) : -1;
    if (file) zip_fclose(file);
    lw_npy_header header;
    LW_TRY(length < 0 ? fail_damaged(&member, err) : lw_npy_parse(head, length, &header, err));
    if (header.refusal) return lw_contents_refuse(contents, key, header.refusal, err);
    member.offset = header.length;
    member.size = header.data_size;
    uint64_t size = (uint64_t)header.data_size + header.length;
    bool stored = about->comp_method == ZIP_CM_STORE;
    if (size > about->size || about->comp_size > (uint64_t)member.bytes->rows ||
        size / (stored ? 1 : LW_DEFLATE_RATIO) > about->comp_size)
        return fail_damaged(&member, err);
    lw_array *array;
    if (stored && start >= 0) {
        LW_TRY(lw_npy_array(&header, member.bytes, start + header.length, &array, err));
    } else if (header.converted) {
        LW_TRY(unpack_now(&member, archive, &header, &array, err));
    } else {
        LW_TRY(lw_array_describe(header.type, header.axes, header.shape, &array, err));
        lw_npy_arrange(&header, array);
        LW_TRY(lw_bytes_defer(member, load_member, &array, err));
    }
    return lw_layers_take(contents->arrays, key, array, err);
}

static bool ends_with(const char *text, const char *ending) {
    size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && strcmp(text + length - tail, ending) == 0;
}

static lw_status add_member(lw_packed found, zip_t *archive, int64_t *next, lw_contents *contents,
                            lw_error *err) {
    zip_stat_t about;
    if (zip_stat_index(archive, found.index, ZIP_FL_ENC_RAW, &about) != 0 || !about.name)
        return fail_damaged(&found, err);
    found.name = about.name;
    int64_t start = locate(found.bytes, &about, next);
    if (ends_with(about.name, "/data.pkl")) return lw_refuse_torch(found.bytes->file, err);
    if (strcmp(about.name, "xl/workbook.xml") == 0 || strcmp(about.name, "content.xml") == 0)
        return lw_refuse_workbook(err);
    if (ends_with(about.name, "/") || strncmp(about.name, "__MACOSX/", 9) == 0) return LW_OK;
    if (!ends_with(about.name, ".npy"))
        return lw_contents_refuse(contents, about.name, "is no npy file; unzip the archive", err);
    return add_array(found, archive, &about, start, contents, err);
}

static bool recognises(const lw_array *bytes) {
    return lw_bytes_start_with(bytes, "PK\3\4", 4) || lw_bytes_start_with(bytes, "PK\5\6", 4);
}

static lw_array *member(const lw_layers *arrays, const char *key) {
    int64_t index = lw_layers_find(arrays, key);
    return index < 0 ? NULL : arrays->items[index].array;
}

/* The name of the layout, if the archive is what scipy.sparse.save_npz writes; or else NULL. */
static const char *sparse_layout(const lw_layers *arrays) {
    const lw_array *format = member(arrays, "format");
    if (arrays->count > 6 || !format || format->type != LW_TEXT || format->axes != 0 ||
        !member(arrays, "shape") || !member(arrays, "data"))
        return NULL;
    return *(const char *const *)format->data;
}

static lw_status read_sparse(const lw_array *bytes, const lw_layers *arrays, const char *layout,
                             lw_array **array, lw_error *err) {
    bool listed = strcmp(layout, "coo") == 0, by_columns = strcmp(layout, "csc") == 0;
    const lw_array *lengths = member(arrays, "shape");
    double shape[2] = {-1, -1};
    if (lengths->axes == 1 && lengths->rows == 2)
        LW_TRY(lw_array_copy(lengths, LW_FLOAT64, shape, err));
    if (!(listed || by_columns || strcmp(layout, "csr") == 0) ||
        !(shape[0] >= 0 && shape[1] >= 0 && shape[0] + shape[1] < 0x1p53))
        return lw_fail_format(err, "a sparse matrix of SciPy's is read if it has two axes and is "
                                   "in CSR, CSC or COO; save matrix.tocsr()");
    lw_sparse_matrix matrix = {by_columns ? LW_SPARSE_CSC : LW_SPARSE_CSR,
                               {(int64_t)shape[0], (int64_t)shape[1]},
                               member(arrays, "data"),
                               member(arrays, listed ? "col" : "indices"),
                               member(arrays, listed ? "row" : "indptr")};
    if (listed) matrix.layout = LW_SPARSE_COO;
    return lw_sparse_array(bytes, matrix, array, err);
}

/* The matrix takes the place of its members. */
static lw_status assemble(const lw_array *bytes, const char *layout, lw_contents *contents,
                          lw_error *err) {
    LW_LOCAL_ARRAY(matrix);
    LW_TRY(read_sparse(bytes, contents->arrays, layout, &matrix, err));
    lw_contents_free(contents);
    if (!(contents->arrays = lw_layers_create())) return lw_fail_memory(err);
    return lw_layers_add(contents->arrays, "", matrix, err);
}

static lw_status read_npz(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    zip_t *archive;
    LW_TRY(open_archive(bytes, &archive, err));
    int64_t count = zip_get_num_entries(archive, 0), next = 0;
    lw_status status = lw_check_nesting(0, count, err);
    for (int64_t i = 0; status == LW_OK && i < count; i++)
        status = add_member((lw_packed){bytes, "", .index = i}, archive, &next, contents, err);
    zip_discard(archive);
    const char *layout = status == LW_OK && !contents->key ? sparse_layout(contents->arrays) : NULL;
    return layout ? assemble(bytes, layout, contents, err) : status;
}

const lw_format lw_format_npz = {".npz", recognises, read_npz};
