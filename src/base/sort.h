/* Sorting plain numbers, none of which may be NaN. */
#ifndef LW_BASE_SORT_H
#define LW_BASE_SORT_H

#include <stdint.h>

void lw_sort_ascending(double *values, int64_t count);
void lw_sort_descending(double *values, int64_t count);

/* Ascending. */
void lw_sort_integers(int64_t *values, int64_t count);

#endif
