/* Numbers as text, in every notation that is read, and whatever the locale. */
#ifndef LW_DATA_TEXT_NUMBER_H
#define LW_DATA_TEXT_NUMBER_H

#include "base/text.h"
#include "data/text/span.h"

#define LW_BIG_ENDIAN_HOST (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* The fast path, for a caller that does not know yet where its field ends. Reads digits with a
 * sign, the mark `decimal` and an exponent, correctly rounded, and returns where they end. Returns
 * NULL if there are none, or if they need strtod. */
const char *lw_number_scan(const char *at, const char *end, char decimal, double *value);

/* The same for up to `most` numbers that are each followed by `separator`. Moves `*at` past them
 * and returns how many there were. */
int64_t lw_number_scan_run(const char **at, const char *end, char separator, char decimal,
                           int64_t most, double *values);

/* Whether all of `word`, less blanks around it, is a number as programs print them: what strtod
 * takes, Fortran's 1D-6, Mathematica's 1*^-6, or either with the minus sign U+2212. */
bool lw_parse_number(const char *word, double *value);

typedef enum { LW_VALUE_NUMBER, LW_VALUE_MISSING, LW_VALUE_TEXT } lw_value_kind;

/* A cell as spreadsheets show it: also groups of thousands, per cent, infinity, true and false.
 * `decimal` is '.' or ','. `*value` is NaN for what is no number. */
lw_value_kind lw_field_value(lw_span field, char decimal, double *value);

/* Whether it stands for a missing value even among words, as "NA" does and "none" does not. */
bool lw_field_is_missing(lw_span field);

/* Whether it is one of `words`, in any case. The list ends with NULL. */
bool lw_field_is_among(lw_span field, const char *const *words);

/* Appends a number with enough digits to read it back, as a float if `single`. */
void lw_number_format(lw_text *line, double value, bool single);

#endif
