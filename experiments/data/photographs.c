#include "experiments/data/photographs.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "experiments/data/tar.h"

#define ARCHIVE "clothing.tar.gz"

enum { SIDE = LW_PHOTOGRAPH_SIDE, LARGEST_SIDE = 8192 };

#ifdef LW_HAS_TURBOJPEG
#include <turbojpeg.h>

/* Each pixel is the mean of its box in the central square. */
static void shrink(const uint8_t *grey, int64_t height, int64_t width, uint8_t *out) {
    int64_t side = LW_MIN(height, width);
    grey += (height - side) / 2 * width + (width - side) / 2;
    for (int64_t y = 0; y < SIDE; y++)
        for (int64_t x = 0; x < SIDE; x++) {
            int64_t sum = 0, count = 0;
            for (int64_t i = y * side / SIDE; i < (y + 1) * side / SIDE; i++)
                for (int64_t j = x * side / SIDE; j < (x + 1) * side / SIDE; j++, count++)
                    sum += grey[i * width + j];
            *out++ = (uint8_t)((sum + count / 2) / LW_MAX(1, count));
        }
}

static lw_status decode(const lw_tar_member *file, const char *archive, uint8_t *out,
                        lw_error *err) {
    const unsigned char *data = (const unsigned char *)file->data;
    int width = 0, height = 0, sampling, colours;
    tjhandle decoder = tjInitDecompress();
    if (!decoder) return lw_fail_memory(err);
    bool sound =
        tjDecompressHeader3(decoder, data, file->size, &width, &height, &sampling, &colours) == 0 &&
        LW_MIN(width, height) >= SIDE && LW_MAX(width, height) <= LARGEST_SIDE;
    uint8_t *grey = sound ? lw_allocate((int64_t)width * height, 1) : NULL;
    lw_status status = sound && !grey ? lw_fail_memory(err) : LW_OK;
    if (grey && tjDecompress2(decoder, data, file->size, grey, width, 0, height, TJPF_GRAY, 0) == 0)
        shrink(grey, height, width, out);
    else if (status == LW_OK)
        status = lw_fail_in(err, LW_ERR_FORMAT, archive,
                            "%s is no whole JPEG picture of %d to %d pixels a side", file->name,
                            SIDE, LARGEST_SIDE);
    free(grey);
    tjDestroy(decoder);
    return status;
}
#else
static lw_status decode(const lw_tar_member *file, const char *archive, uint8_t *out,
                        lw_error *err) {
    (void)file, (void)out;
    return lw_fail_in(err, LW_ERR_FORMAT, archive,
                      "this build reads no JPEG files; build it again with libturbojpeg installed");
}
#endif

static bool is_photograph(const lw_tar_member *file) {
    const char *dot = strrchr(file->name, '.');
    return dot && strcasecmp(dot, ".jpg") == 0;
}

lw_status lw_rep_photographs(lw_replicate *rep, int64_t count, lw_array **train, lw_array **test,
                             lw_error *err) {
    const char *path;
    lw_array *bytes, **halves[] = {train, test};
    lw_tar_member file;
    void *pixels[2];
    int64_t all = 0, seen = 0, taken = 0;
    LW_TRY(lw_data_path(rep->data, "clothing", ARCHIVE, &path, err));
    LW_TRY(lw_data_bytes(rep->data, "clothing", ARCHIVE, &bytes, err));
    for (int64_t offset = 0; lw_tar_next(bytes, &offset, &file);) all += is_photograph(&file);
    if (all < 2) return lw_fail_in(err, LW_ERR_DATA, path, "this is no tar archive of JPEG files");
    count = LW_MIN(count, all) / 2 * 2;
    for (int half = 0; half < 2; half++) {
        LW_TRY(lw_array_create(LW_UINT8, 3, (int64_t[]){count / 2, SIDE, SIDE}, halves[half],
                               &pixels[half], err));
        LW_TRY(lw_rep_own_array(rep, *halves[half], err));
    }
    for (int64_t offset = 0; taken < count && lw_tar_next(bytes, &offset, &file);) {
        if (!is_photograph(&file) || seen++ < taken * all / count) continue;
        LW_TRY(decode(&file, path, (uint8_t *)pixels[taken % 2] + taken / 2 * SIDE * SIDE, err));
        taken++;
    }
    return LW_OK;
}
