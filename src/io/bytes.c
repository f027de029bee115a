#include "io/bytes.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/error.h"

enum { STEP = 1 << 20, ALWAYS_UNPACKED = 1 << 30, UNPACKING_RATIO = 500 };

bool lw_bytes_start_with(const lw_array *bytes, const char *magic, int64_t length) {
    return bytes->rows >= length && memcmp(bytes->data, magic, length) == 0;
}

static void unmap(void *context) {
    const lw_array *bytes = context;
    munmap((void *)bytes->data, bytes->rows);
}

bool lw_bytes_are_mapped(const lw_array *bytes) {
    return bytes->release == unmap;
}

bool lw_bytes_are_utf16(const lw_array *bytes) {
    return lw_bytes_start_with(bytes, "\xff\xfe", 2) || lw_bytes_start_with(bytes, "\xfe\xff", 2);
}

static lw_status check_ratio(const char *path, double packed, double size, lw_error *err) {
    if (size <= ALWAYS_UNPACKED || size <= UNPACKING_RATIO * packed) return LW_OK;
    return lw_fail_in(err, LW_ERR_FORMAT, path,
                      "the data would unpack to more than 1 GB and %d times the size of the file, "
                      "which is the limit; if the file is sound, save it without compression",
                      UNPACKING_RATIO);
}

lw_status lw_bytes_check_ratio(const lw_array *bytes, double size, lw_error *err) {
    return check_ratio(bytes->file, bytes->rows, size, err);
}

lw_status lw_bytes_check_unpacking(const lw_array *bytes, double size, lw_error *err) {
    LW_TRY(lw_bytes_check_ratio(bytes, size, err));
    if (size < 16 * STEP) return LW_OK;
    return lw_memory_check(size, "unpacking an array",
                           "save it uncompressed, as with numpy.save, so that it is not copied",
                           err);
}

/* Passes `status` on, and unless it is LW_OK frees and clears `*array`. */
static lw_status keep_if_ok(lw_array **array, lw_status status) {
    if (status == LW_OK) return LW_OK;
    lw_array_free(*array);
    *array = NULL;
    return status;
}

lw_status lw_bytes_defer(lw_packed entry, lw_status (*load)(void *, void **, lw_error *),
                         lw_array **array, lw_error *err) {
    lw_array *made = *array;
    made->load = load;
    made->parent = lw_array_hold(entry.bytes);
    entry.name = lw_pool_format(&made->pool, "%s", entry.name);
    if ((made->context = LW_NEW(&made->pool, lw_packed, 1))) *(lw_packed *)made->context = entry;
    return keep_if_ok(array, made->pool.failed ? lw_fail_memory(err) : LW_OK);
}

static lw_status map(int descriptor, int64_t size, const char *path, lw_array **bytes,
                     lw_error *err) {
    LW_TRY(lw_array_describe(LW_UINT8, 1, &size, bytes, err));
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED) return lw_fail_system(err, path, "map the file");
    (*bytes)->data = data;
    (*bytes)->release = unmap;
    (*bytes)->context = *bytes;
    return LW_OK;
}

static lw_status read_to_end(gzFile file, const char *path, char **data, int64_t *size,
                             lw_error *err) {
    int64_t capacity = 0, limit = (int64_t)(lw_memory_available() / 2);
    int count, code;
    do {
        if (*size > limit)
            return lw_fail_in(err, LW_ERR_MEMORY, path,
                              "unpacks to more than half the memory; unpack it to a file first");
        int64_t packed = gzoffset(file); /* unknown in a pipe */
        if (packed >= 0) LW_TRY(check_ratio(path, packed, *size, err));
        if (!lw_reserve(data, &capacity, *size + STEP, 1)) return lw_fail_memory(err);
        count = gzread(file, *data + *size, STEP);
        *size += LW_MAX(count, 0);
    } while (count > 0);
    gzerror(file, &code);
    if (code == Z_ERRNO) return lw_fail_system(err, path, "read the file");
    if (code == Z_MEM_ERROR) return lw_fail_memory(err);
    if (code != Z_OK)
        return lw_fail_in(err, LW_ERR_FORMAT, path,
                          "the gzip data is %s; copy or download the file again",
                          code == Z_BUF_ERROR ? "truncated" : "damaged");
    return *size ? LW_OK : lw_fail_in(err, LW_ERR_FORMAT, path, "the file is empty");
}

/* zlib passes data that is not gzipped through, so this serves pipes too. */
static lw_status unpack(int descriptor, const char *path, lw_array **bytes, lw_error *err) {
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) return lw_fail_system(err, path, "open the file");
    gzFile file = gzdopen(copy, "rb");
    if (!file) {
        close(copy);
        return lw_fail_memory(err);
    }
    gzbuffer(file, STEP / 4);
    char *data = NULL;
    int64_t size = 0;
    lw_status status = read_to_end(file, path, &data, &size, err);
    gzclose(file);
    if (status == LW_OK) status = lw_array_describe(LW_UINT8, 1, &size, bytes, err);
    if (status != LW_OK) {
        free(data);
        return status;
    }
    (*bytes)->data = (*bytes)->context = data;
    (*bytes)->release = free;
    return LW_OK;
}

lw_status lw_bytes_read(const char *path, lw_array **bytes, lw_error *err) {
    *bytes = NULL;
    bool piped = strcmp(path, "-") == 0;
    int descriptor = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (piped) path = "stdin";
    if (descriptor < 0) return lw_fail_system(err, path, "open the file");
    struct stat about;
    char magic[2];
    bool plain = !piped && fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode) &&
                 pread(descriptor, magic, 2, 0) == 2 && memcmp(magic, "\x1f\x8b", 2) != 0;
    lw_status status = plain ? map(descriptor, about.st_size, path, bytes, err)
                             : unpack(descriptor, path, bytes, err);
    close(descriptor);
    if (status == LW_OK) status = lw_array_set_origin(*bytes, path, NULL, err);
    return keep_if_ok(bytes, status);
}

lw_status lw_bytes_check(const lw_array *bytes, int64_t offset, int64_t size, lw_error *err) {
    if (offset <= bytes->rows && size <= bytes->rows - offset) return LW_OK;
    return lw_fail_in(err, LW_ERR_FORMAT, bytes->file,
                      "the file is truncated: its header promises %" PRId64
                      " bytes of data, and %" PRId64 " follow",
                      size, LW_MAX(bytes->rows - offset, 0));
}

lw_status lw_bytes_view(const lw_array *bytes, int64_t offset, lw_type type, int axes,
                        const int64_t *shape, lw_array **array, lw_error *err) {
    LW_TRY(lw_array_describe(type, axes, shape, array, err));
    int64_t size = (*array)->rows * (*array)->columns * lw_type_size(type);
    LW_TRY(keep_if_ok(array, lw_bytes_check(bytes, offset, size, err)));
    (*array)->data = (const char *)bytes->data + offset;
    (*array)->parent = lw_array_hold(bytes);
    return LW_OK;
}
