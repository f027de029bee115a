#include "io/write/write.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"

extern const lw_write_format lw_write_npy, lw_write_npz, lw_write_safetensors, lw_write_csv,
    lw_write_tsv;

static lw_status find_format(const char *path, int64_t count, const lw_write_format **format,
                             lw_error *err) {
    static const lw_write_format *const known[] = {
        &lw_write_npy, &lw_write_npz, &lw_write_safetensors, &lw_write_csv, &lw_write_tsv};
    const char *extension = strrchr(path, '.');
    for (int64_t i = 0; extension && i < LW_COUNT(known); i++) {
        *format = known[i];
        if (strcasecmp(extension, known[i]->extension) != 0) continue;
        if (count == 1 || !known[i]->one_array) return LW_OK;
        return lw_fail_in(err, LW_ERR_ARGUMENT, path,
                          "an npy file holds one array, and there are %" PRId64
                          " to write; end the name in .npz",
                          count);
    }
    return lw_fail_in(err, LW_ERR_ARGUMENT, path,
                      "the name must end in .npy, .npz, .safetensors, .csv or .tsv");
}

lw_status lw_write_check(const char *path, int64_t count, lw_error *err) {
    const lw_write_format *format;
    LW_TRY(find_format(path, count, &format, err));
    return lw_output_check(path, err);
}

lw_status lw_writer_open(const char *path, const lw_write_entry *entries, int64_t count,
                         lw_writer **writer, lw_error *err) {
    const lw_write_format *format;
    *writer = NULL;
    LW_TRY(find_format(path, count, &format, err));
    return lw_writer_open_as(format, path, entries, count, NULL, writer, err);
}

lw_status lw_write_layers(const char *path, const lw_layers *layers, lw_error *err) {
    const lw_write_format *format;
    LW_TRY(find_format(path, layers->count, &format, err));
    return lw_write_layers_as(format, path, layers, NULL, err);
}

lw_status lw_write_array(const char *path, const char *name, const lw_array *array, lw_error *err) {
    lw_layer only = {name, (lw_array *)array};
    return lw_write_layers(path, &(lw_layers){.items = &only, .count = 1}, err);
}

bool lw_write_takes_ids(const char *path, lw_type type) {
    const char *dot = strrchr(path, '.');
    return !dot || (strcasecmp(dot, ".npy") != 0 &&
                    (type != LW_TEXT || strcasecmp(dot, ".safetensors") != 0));
}
