/* Representational similarity analysis (Kriegeskorte, Mur and Bandettini 2008): Spearman's
 * correlation of dissimilarities, its interval, and the noise ceiling. A list of pairs has the
 * entries i > j of a matrix, row by row. */
#ifndef LW_COMPARE_RSA_H
#define LW_COMPARE_RSA_H

#include "data/partition.h"

/* Replaces a list of pairs by its centred ranks, scaled to a norm of 1, or 0 if all are equal.
 * Values within `rounding` of each other, as a share of their size, get their mean rank. `*norm`
 * is what the ranks were divided by. */
lw_status lw_rsa_rank(float *values, int64_t count, float rounding, double *norm, lw_error *err);

/* The variance that resampling the n conditions gives to the weighted mean correlation of the list
 * `own` with the rows of `others`, which are `correlations`. `work` has 2n places. */
double lw_rsa_variance(const float *own, lw_matrix others, const double *correlations,
                       const double *weights, int64_t n, double *work);

/* An end of the 95% interval: the lower for a `side` of -1, and the upper for 1. */
double lw_rsa_bound(double correlation, double variance, int64_t n, int side);

/* Writes the lower and the upper bound on the mean correlation that any model can reach with the
 * rows of `ranks` (Nili and others 2014). `subjects` partitions the rows. */
lw_status lw_rsa_noise_ceiling(lw_matrix ranks, const double *norms, const lw_partition *subjects,
                               double bounds[2], lw_error *err);

#endif
