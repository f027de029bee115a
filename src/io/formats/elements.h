/* An array's elements as they are stored, where data/cells.h would convert them. */
#ifndef LW_IO_FORMATS_ELEMENTS_H
#define LW_IO_FORMATS_ELEMENTS_H

#include "base/text.h"
#include "data/cells.h"

#define LW_BIG_ENDIAN_HOST (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Copies whole rows of numbers to `out` in C order, little-endian. */
void lw_elements_copy(const lw_cells *cells, int64_t first, int64_t count, char *out);

/* Appends one number in decimal. A 64-bit integer keeps every digit. */
void lw_elements_print(const lw_cells *cells, int64_t row, int64_t column, lw_text *out);

#endif
