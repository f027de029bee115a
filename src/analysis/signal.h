/* Whether a curve shows more than shuffled labels would, at the 1% level. */
#ifndef LW_ANALYSIS_SIGNAL_H
#define LW_ANALYSIS_SIGNAL_H

#include "analysis/groups.h"
#include "analysis/targets.h"
#include "core/random.h"

/* The labels have signal if none of this many shuffles fits as well as they do. */
enum { LW_SHUFFLES = 99 };

typedef enum { LW_SIGNAL_ABSENT, LW_SIGNAL_DOUBTFUL, LW_SIGNAL_CLEAR } lw_signal;

/* Settles the clear cases by a tail bound. `curve` is the least over `widths` widths. */
lw_signal lw_signal_bound(const double *curve, int64_t rank, int widths, const lw_targets *targets);

/* How many shuffles to try next, when `done` have failed to match the labels. */
int64_t lw_shuffle_batch(lw_matrix y, int64_t done);

/* Shuffles `first` ... `first + count - 1` of y's rows (within `groups`, unless NULL), side by side
 * in a new float64 matrix. */
lw_matrix lw_shuffles(lw_matrix y, const lw_partition *groups, uint64_t seed, int64_t first,
                      int64_t count, lw_pool *pool);

#endif
