/* The k-th smallest of many numbers, without sorting them. */
#ifndef LW_BASE_SELECT_H
#define LW_BASE_SELECT_H

#include <stdint.h>

/* Returns the value of rank k, from 0, and puts it at k, with none larger before it and none
 * smaller after it. No value may be NaN. */
double lw_select(double *values, int64_t count, int64_t k);

#endif
