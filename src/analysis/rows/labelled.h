/* What the stage of rows hands on: some rows of a data set, with their labels and their groups. */
#ifndef LW_ANALYSIS_ROWS_LABELLED_H
#define LW_ANALYSIS_ROWS_LABELLED_H

#include "analysis/rows/targets.h"
#include "data/dataset.h"

typedef struct {
    const lw_dataset *data;
    const int64_t *origins; /* where `data` holds means: the user's first row of each */
    lw_items rows;          /* ascending */
    lw_partition groups;    /* what is held out together; an independent row is a group */
    lw_targets_form form;
    lw_targets targets;
    lw_matrix y; /* the targets' own, or uncentred on request */
} lw_subsample;

/* A row of the data set as the user knows it, from 0. */
static inline int64_t lw_subsample_origin(const lw_subsample *subsample, int64_t row) {
    return subsample->origins ? subsample->origins[row]
                              : lw_array_stored_row(subsample->data->layers->items[0].array, row);
}

/* Whether there is something to predict, and something to predict it from. */
static inline bool lw_subsample_has_task(const lw_subsample *subsample) {
    return subsample->targets.y.columns > 0 && subsample->groups.count > 1;
}

/* Groups go into at most this many sums for a standard error. */
enum { LW_BUCKETS = 4096 };

/* One draw of rows. */
typedef struct {
    lw_subsample scored;
    lw_subsample spectral; /* the same, or without repeats, or means of groups */
    lw_partition blocks;   /* of the scored rows: what is independent within a group */
    int64_t *buckets;      /* of each scored group; the same whenever it is drawn again */
} lw_repeat;

#endif
