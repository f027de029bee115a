/* Whether a curve shows more than shuffled labels would, at the 1% level. */
#ifndef LW_ANALYSIS_SIGNAL_H
#define LW_ANALYSIS_SIGNAL_H

#include "analysis/targets.h"
#include "base/random.h"
#include "data/rows/averaging.h"

/* The labels have signal if none of this many shuffles fits as well as they do. */
enum { LW_SHUFFLES = 99 };

typedef enum { LW_SIGNAL_ABSENT, LW_SIGNAL_DOUBTFUL, LW_SIGNAL_CLEAR } lw_signal;

/* Settles the clear cases by a tail bound. `curve` is the least over `widths` widths. */
lw_signal lw_signal_bound(const double *curve, int64_t rank, int widths, const lw_targets *targets);

/* Copies of the labels side by side, each with its rows in another order. */
typedef struct {
    const lw_targets *targets;
    int64_t count;
    const int64_t *orders; /* one for each copy; NULL for one copy of the labels as they are */
} lw_shuffles;

/* The next batch, when `done` have failed to match the labels. Rows move within `groups`, unless
 * that is NULL. `streamed` says that the batch will never be held whole. */
lw_shuffles lw_shuffles_draw(const lw_targets *targets, const lw_partition *groups, uint64_t seed,
                             int64_t done, bool streamed, lw_pool *pool);

/* Writes their rows from `first` on. It suits an lw_columns. */
void lw_shuffles_fill(const void *shuffles, int64_t first, lw_matrix block);

#endif
