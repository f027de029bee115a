/* What a cell of a text table says. */
#ifndef LW_IO_TABLE_NUMBER_H
#define LW_IO_TABLE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *text; /* not closed by a zero */
    int64_t length;
} lw_field;

typedef enum { LW_CELL_NUMBER, LW_CELL_MISSING, LW_CELL_TEXT } lw_cell_kind;

/* Reads digits with a sign, a decimal mark and an exponent, correctly rounded, and returns where
 * they end. Returns NULL if there are none, or if they are too many for the short way. */
const char *lw_number_scan(const char *at, const char *end, char decimal, double *value);

/* Also takes groups of thousands, per cent, infinity, true and false. What is no number is NaN. */
lw_cell_kind lw_field_value(lw_field field, char decimal, double *value);

/* Whether it stands for a missing value even among words, as "NA" does and "none" does not. */
bool lw_field_is_missing(lw_field field);

/* Without regard to case. */
bool lw_field_is(lw_field field, const char *word);

#endif
