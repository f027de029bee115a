#include <math.h>

#include "io/sheet.h"
#include "tests/fuzz/support/arrays.h"

/* The short way through a row of numbers must agree with splitting it, and with strtod. */
static void compare_with_text(const lw_sheet *sheet) {
    const lw_array *values = sheet->values;
    int64_t column = values->columns - 1;
    lw_array *text;
    if (lw_sheet_text(sheet, &column, 1, &text, NULL) != LW_OK) abort();
    for (int64_t i = 0; sheet->layout.body.decimal == '.' && i < text->rows; i++) {
        const char *cell = ((const char *const *)text->data)[i];
        double found = ((const double *)values->data)[i * values->columns + column];
        if (cell && isfinite(found) && !cell[strspn(cell, "0123456789+-.eE")] &&
            strtod(cell, NULL) != found)
            abort();
    }
    lw_array_free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const lw_table_hints hints[] = {{0, 0, LW_HEADER_GUESS, "label"},
                                           {0, 0, LW_HEADER_GUESS},
                                           {0, ',', LW_HEADER_YES},
                                           {' ', 0, LW_HEADER_NO}};
    lw_array *bytes = fuzz_bytes(data, size);
    lw_sheet sheet;
    lw_error err = {0};
    lw_status status = lw_sheet_read(bytes, &hints[size % LW_COUNT(hints)], &sheet, &err);
    fuzz_check(status, &err);
    if (status == LW_OK) compare_with_text(&sheet);
    lw_sheet_free(&sheet);
    lw_array_free(bytes);
    return 0;
}
