/* Drawing subsamples of the rows. All layers share them, so that their figures pair up. */
#ifndef LW_DATA_ROWS_SUBSAMPLE_H
#define LW_DATA_ROWS_SUBSAMPLE_H

#include "data/partition.h"

/* A class needs about this many rows before the analysis can judge it. */
enum { LW_ROWS_PER_CLASS = 20 };

/* The first two ignore the labels, so tasks on the same rows get the same subsample. */
typedef enum {
    LW_DRAW_ROWS,
    LW_DRAW_GROUPS,   /* among many groups: whole ones, and large ones piece by piece */
    LW_DRAW_CLASSES,  /* among too many classes: some of them, LW_ROWS_PER_CLASS rows each */
    LW_DRAW_BALANCED, /* as many rows of every class, as far as it has them */
} lw_draw_kind;

typedef struct {
    /* Set by the caller; all but the first two may be zero. */
    int64_t total, wanted;
    const bool *excluded;             /* rows that no subsample takes */
    const lw_labels *labels, *groups; /* only their classes count */
    int64_t least_per_class;          /* draw balanced if a class would get fewer rows */

    lw_draw_kind kind;
    int64_t size;        /* rows in each subsample */
    int64_t available;   /* rows to draw from */
    int64_t classes;     /* among the available rows; 1 for labels that are not classes */
    int64_t rarest;      /* the class with the fewest available rows ... */
    int64_t rarest_rows; /* ... and how many of them a subsample has, on average */
    int64_t *rows;       /* the available ones */
    lw_partition parts;  /* those by class or by group, as `kind` needs */
} lw_sampling;

/* Fills in the rest of `plan`, in `pool`. Fails only for want of memory, as does the next. */
lw_status lw_sampling_plan(lw_sampling *plan, lw_pool *pool, lw_error *err);

/* Writes `plan->size` rows in ascending order. */
lw_status lw_sampling_draw(const lw_sampling *plan, uint64_t seed, int64_t repeat, int64_t *rows,
                           lw_error *err);

#endif
