/* Files that are not read, each with the way to convert it. */
#include <string.h>

#include "io/formats/contents.h"

enum { SNIFFED = 4096 };

#define MAGIC(text) text, sizeof(text) - 1

lw_status lw_refuse_torch(const char *file, lw_error *err) {
    return lw_fail_format(
        err,
        "a PyTorch file is a pickle, which can run code, so it is not read. Convert it in Python: "
        "import numpy, torch; d = torch.load('%.200s', map_location='cpu', weights_only=True); "
        "numpy.savez('converted.npz', **{str(k): v.detach().float().numpy() for k, v in "
        "(d if isinstance(d, dict) else {'layer': d}).items()})",
        file);
}

lw_status lw_refuse_workbook(lw_error *err) {
    return lw_fail_format(err, "a workbook is not read; save the sheet as CSV");
}

static const char *advice_for(const lw_array *bytes) {
    static const char from_r[] = "R's own format is not read; use write.csv(x, 'x.csv')";
    static const char classic[] = "of netCDF only version 4 is read; use nccopy -k nc4 OLD NEW";
    static const char packed[] = "of compressed files only gzip is read; unpack this one first";
    static const struct {
        const char *magic;
        int64_t length;
        const char *advice;
    } kinds[] = {
        {MAGIC("PAR1\x15"), "Parquet is not read; use pandas.read_parquet(...).to_csv('x.csv')"},
        {MAGIC("ARROW1\0"), "Feather is not read; use pandas.read_feather(...).to_csv('x.csv')"},
        {MAGIC("CDF\1"), classic},
        {MAGIC("CDF\2"), classic},
        {MAGIC("CDF\5"), classic},
        {MAGIC("X\n\0\0"), from_r},
        {MAGIC("RDX2\n"), from_r},
        {MAGIC("RDX3\n"), from_r},
        {MAGIC("BZh91AY"), packed},
        {MAGIC("\3757zXZ"), packed},
        {MAGIC("\x28\xb5\x2f\xfd"), packed},
        {MAGIC("# Created by Octave"), "Octave's text format is not read; use save -v7"},
        {MAGIC("version https://git-lfs"), "this is a Git LFS pointer; run git lfs pull"},
    };
    for (int64_t i = 0; i < LW_COUNT(kinds); i++)
        if (lw_bytes_start_with(bytes, kinds[i].magic, kinds[i].length)) return kinds[i].advice;
    return NULL;
}

static bool is_pickle(const lw_array *bytes) {
    const uint8_t *data = bytes->data;
    return bytes->rows > 2 && data[0] == 0x80 && data[1] >= 2 && data[1] <= 5;
}

static bool recognises(const lw_array *bytes) {
    if (lw_bytes_are_utf16(bytes)) return false;
    return is_pickle(bytes) || advice_for(bytes) ||
           memchr(bytes->data, 0, LW_MIN(bytes->rows, SNIFFED));
}

static lw_status refuse(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    (void)contents;
    const char *advice = advice_for(bytes), *file = bytes->file;
    if (lw_bytes_start_with(bytes, MAGIC("\x80\x02\x8a\x0a\x6c\xfc")))
        return lw_refuse_torch(file, err);
    if (lw_bytes_start_with(bytes, MAGIC("\xd0\xcf\x11\xe0"))) return lw_refuse_workbook(err);
    if (is_pickle(bytes))
        return lw_fail_format(
            err,
            "a pickle can run code, so it is not read. If you trust it, convert it in "
            "Python: import numpy, pickle; d = pickle.load(open('%.200s', 'rb')); "
            "numpy.savez('converted.npz', **(d if isinstance(d, dict) else "
            "{'layer': d}))",
            file);
    return lw_fail_format(
        err, "%s",
        advice ? advice
               : "not an npy, npz, safetensors, MAT, HDF5 or IDX file, nor a table in "
                 "UTF-8 text");
}

const lw_format lw_format_foreign = {"", recognises, refuse};
