/* What the analysis measures on request; docs/measures.md describes each. */
#ifndef LW_ANALYSIS_MEASURES_MEASURES_H
#define LW_ANALYSIS_MEASURES_MEASURES_H

#include "analysis/study.h"
#include "kernel/spectra/widths.h"

/* Within a trial, in this order. Each does nothing unless the study asks for one of its measures.
 * components.c: the leave-one-out dimension and the logistic error, from the eigenvectors.
 * probes.c: the ridge probe, nearest neighbours and the effective dimension, from the distances. */
lw_status lw_measure_components(const lw_study *study, const lw_repeat *drawn, lw_widths *widths,
                                lw_trial *trial, lw_error *err);
lw_status lw_measure_distances(const lw_study *study, const lw_repeat *drawn, lw_widths *widths,
                               lw_trial *trial, lw_error *err);

/* The logistic error is measured at d = 1, 2, 3, 4, 6, 8, 12, ...: so many of them. */
int64_t lw_logistic_dimension(int point);
int lw_logistic_points(const lw_repeat *drawn);

/* Numbers the classes that occur in a subsample by their columns in its labels. NULL, and the pool
 * says so, if memory ran out. */
int64_t *lw_repeat_classes(const lw_repeat *drawn, lw_pool *pool);

/* probes.c: fills in each row's loss under linear ridge regression that did not see its group. The
 * mean loss is the share misclassified, or the squared error over the labels' variance. */
lw_status lw_ridge_probe(const lw_study *study, const lw_repeat *drawn, const lw_widths *widths,
                         double *losses, lw_error *err);

/* After the trials and their summary, each from the file of its name. They add to the result. */
lw_status lw_study_refine(lw_study *study, lw_result *result, lw_error *err);
lw_status lw_study_more_labels(lw_study *study, lw_result *result, lw_error *err);
lw_status lw_study_rows(lw_study *study, lw_result *result, lw_error *err);
lw_status lw_study_scatter(lw_study *study, lw_result *result, lw_error *err);
lw_status lw_study_similarity(lw_study *study, lw_result *result, lw_error *err);

static inline json_t *lw_result_layer(const lw_result *result, int64_t layer) {
    return json_array_get(json_object_get(result->json, "layers"), layer);
}

#endif
