/* Sorting and selection among plain numbers, none of which may be NaN. */
#ifndef LW_BASE_SORT_H
#define LW_BASE_SORT_H

#include <stdint.h>

void lw_sort_ascending(double *values, int64_t count);
void lw_sort_descending(double *values, int64_t count);

/* Ascending. */
void lw_sort_integers(int64_t *values, int64_t count);

/* Returns the value of rank k, from 0, and puts it at k, with none larger before it and none
 * smaller after it. Takes O(count) steps on average. */
double lw_select(double *values, int64_t count, int64_t k);

#endif
