/* What the trials found. A trial is one layer on one subsample.
 *
 * Every member is a double, and a trial's lie in one block, so that checkpoints store it and
 * processes exchange it as it is. */
#ifndef LW_ANALYSIS_OUTCOME_H
#define LW_ANALYSIS_OUTCOME_H

#include "base/memory.h"

typedef struct {
    double value, chance, p_value, penalty;
    double unseen_error;  /* as in lw_predictions */
    double squared_error; /* held out, over the labels' variance */
} lw_score;

/* The thesis's figures: the best over the widths, or those of one width. */
typedef struct {
    double dimension, components, noise, estimated_error, auc;
    double at_edge;             /* 1 if the dimension is the largest that was considered */
    double best_width;          /* that of the least estimated error */
    double is_double;           /* 1 if it took float64 */
    double skipped_zeros;       /* 1 if a width came from the distances that are not 0 */
    double approximation_error; /* NaN where it is exact */
} lw_figures;

/* What the distances showed, for the warnings. */
typedef struct {
    double varying;        /* features that are not constant */
    double largest;        /* the feature of the largest variance ... */
    double largest_share;  /* ... and its share of all */
    double farthest;       /* the row farthest from the mean ... */
    double farthest_ratio; /* ... and its squared distance over the others' */
} lw_diagnostics;

typedef struct {
    double *numbers; /* the block */
    lw_score *score;
    lw_diagnostics *diagnostics;
    lw_figures *figures, *widths;
    double *influence;                        /* on the score, summed by bucket */
    double *target_scores, *target_penalties; /* `targets` of each */
    double *curve;                            /* rank + 1 points: the least e(d) over the widths */
    double *measures;                         /* those that were asked for, one after another */
    int64_t size, targets;
} lw_outcome;

typedef struct {
    /* Set by the caller, with the rest zero. */
    int64_t layers, repeats; /* the latter at most */
    int64_t buckets, targets, widths, points, measures;

    int64_t size; /* of a block */
    double *numbers;
    int64_t *counts; /* the subsamples that each layer has been scored on */
} lw_outcomes;

/* Zeroes the blocks. Fails only through the pool. */
void lw_outcomes_allocate(lw_outcomes *outcomes, lw_pool *pool);

lw_outcome lw_outcome_of(const lw_outcomes *outcomes, int64_t layer, int64_t repeat);

typedef struct {
    double mean, error; /* a standard error, for groups that are independent */
} lw_estimate;

/* The layer's score less that of `other`, paired on the subsamples that both have; with `other`
 * below 0, the score itself. `groups` is how many a subsample has. */
lw_estimate lw_outcomes_difference(const lw_outcomes *outcomes, int64_t layer, int64_t other,
                                   int64_t groups);

#endif
