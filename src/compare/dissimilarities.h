/* A sample's dissimilarities other than the kernel's own distances. A list of pairs has the entries
 * i > j, row by row. */
#ifndef LW_COMPARE_DISSIMILARITIES_H
#define LW_COMPARE_DISSIMILARITIES_H

#include "kernel/distances.h"

/* Of a layer that lw_rdm_expand has made. Fails on a missing value. */
lw_status lw_rdm_list_pairs(const lw_sample *sample, float *list, lw_error *err);

/* What the kernel would get from features that lay at the listed distances, where a negative one
 * counts as 0. Their origin is their mean. Free the distances also on failure. */
lw_status lw_rdm_distances(const float *list, int64_t n, lw_kernel_kind kernel,
                           lw_distances *distances, lw_error *err);

/* 1 - Pearson's r between rows of features. Fails on a row whose features are all equal. */
lw_status lw_correlation_list_pairs(const lw_sample *sample, lw_job *job, float *list,
                                    lw_error *err);

#endif
