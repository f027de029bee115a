/* Keeping to the samples near the class boundary (section 3.1.2 of the thesis). */
#ifndef LW_ANALYSIS_ROWS_BOUNDARY_H
#define LW_ANALYSIS_ROWS_BOUNDARY_H

#include "data/dataset.h"

/* Marks as excluded all but the `kept` rows that lie nearest, in the first layer, to the mean of
 * the class means. Rows that are excluded already do not count. */
lw_status lw_boundary_restrict(const lw_dataset *data, int64_t kept, bool *excluded, lw_error *err);

#endif
