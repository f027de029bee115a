/* What the targets for array formats share: whatever is accepted must be readable to its end. */
#ifndef LW_TESTS_FUZZ_ARRAYS_H
#define LW_TESTS_FUZZ_ARRAYS_H

#include <stdlib.h>
#include <string.h>

#include "data/cells.h"
#include "io/formats/contents.h"

extern const lw_format lw_format_npy, lw_format_npz, lw_format_idx, lw_format_safetensors,
    lw_format_foreign;

static inline lw_array *fuzz_bytes(const uint8_t *data, size_t size) {
    lw_array *bytes;
    if (lw_array_wrap(data, LW_UINT8, 1, (int64_t[]){(int64_t)size}, NULL, &bytes, NULL) != LW_OK)
        abort();
    bytes->file = "input";
    return bytes;
}

/* A refusal must name the file and a cause, and never be for want of memory. */
static inline void fuzz_check(lw_status status, const lw_error *err) {
    if (status != LW_OK && (status == LW_ERR_MEMORY || !*err->cause || !*err->file)) abort();
}

static inline void fuzz_read_all(const lw_array *array) {
    lw_cells cells;
    lw_error err = {0};
    lw_status status = lw_cells_open(&cells, array, &err);
    fuzz_check(status, &err);
    for (int64_t i = 0; status == LW_OK && i < array->rows * array->columns; i++) {
        int64_t row = i / array->columns, column = i % array->columns;
        const char *text = array->type == LW_TEXT ? lw_cells_text(&cells, row, column) : NULL;
        if (text && strlen(text) == 0) abort();
        lw_cells_number(&cells, row, column);
    }
    lw_cells_close(&cells);
}

static inline int fuzz_format(const lw_format *format, const uint8_t *data, size_t size) {
    lw_array *bytes = fuzz_bytes(data, size);
    lw_contents contents = {0};
    lw_error err = {0};
    if (format->recognises(bytes)) {
        lw_status status = lw_contents_read(format, bytes, NULL, &contents, &err);
        fuzz_check(status, &err);
        for (int64_t i = 0; status == LW_OK && i < contents.arrays->count; i++)
            fuzz_read_all(contents.arrays->items[i].array);
    }
    lw_contents_free(&contents);
    lw_array_free(bytes);
    return 0;
}

#endif
