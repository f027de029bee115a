/* Finding the rows that repeat an earlier row. */
#ifndef LW_ANALYSIS_REPEATED_H
#define LW_ANALYSIS_REPEATED_H

#include "data/layers.h"

/* Marks each row that equals one earlier row in every layer, and counts them. */
lw_status lw_repeated_rows(const lw_layers *layers, int64_t rows, bool *repeated, int64_t *count,
                           lw_error *err);

#endif
