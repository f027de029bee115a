/* Which rows each repeat analyses. All layers share them, so that their figures pair up. */
#ifndef LW_DATA_ROWS_SUBSAMPLE_H
#define LW_DATA_ROWS_SUBSAMPLE_H

#include "data/labels.h"

/* A class needs about this many rows before the analysis can judge it. */
enum { LW_ROWS_PER_CLASS = 20 };

typedef struct {
    int64_t size;        /* rows in each subsample */
    int64_t available;   /* rows to draw from */
    int64_t classes;     /* among the available rows; 1 for labels that are not classes */
    int64_t rarest;      /* the class with the fewest available rows ... */
    int64_t rarest_rows; /* ... and how many of them a subsample has */
    bool whole_classes;  /* there are too many classes for one subsample, so each draws some */

    bool balance;
    int64_t slots, *starts, *members; /* the available rows, class by class */
} lw_sampling;

/* Plans subsamples of up to `wanted` of the `total` rows, less those marked in `excluded`. Both
 * `excluded` and `labels` may be NULL. */
lw_status lw_sampling_plan(lw_sampling *plan, int64_t total, const bool *excluded,
                           const lw_labels *labels, int64_t wanted, bool balance, lw_pool *pool,
                           lw_error *err);

/* Writes `plan->size` rows in ascending order. */
lw_status lw_sampling_draw(const lw_sampling *plan, uint64_t seed, int64_t repeat, int64_t *rows,
                           lw_error *err);

#endif
