#include "io/formats/formats.h"

#include "io/paths.h"

/* X(NAME) stands for lw_format_NAME, and the first to recognise a file reads it. A MAT file of
 * version 7.3 is an HDF5 file too, and `foreign` takes any other binary file. */
#define FORMATS(X) X(npy) X(npz) X(mat) X(hdf5) X(safetensors) X(shards) X(idx) X(foreign)

#define DECLARE(name) extern const lw_format lw_format_##name;
#define ADDRESS(name) &lw_format_##name,
FORMATS(DECLARE)
static const lw_format *const formats[] = {FORMATS(ADDRESS)};

const lw_format *lw_format_of(const lw_array *bytes) {
    for (int64_t i = 0; i < LW_COUNT(formats); i++)
        if (formats[i]->recognises(bytes)) return formats[i];
    return NULL;
}

size_t lw_format_stem_length(const char *path) {
    size_t length = lw_path_stem_length(path, ".csv .tsv .tab .txt .dat .data");
    for (int64_t i = 0; i < LW_COUNT(formats); i++)
        length = LW_MIN(length, lw_path_stem_length(path, formats[i]->extensions));
    return length;
}
