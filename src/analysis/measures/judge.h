/* Holding one layer's predictions against the labels: denoised labels, the error of each class, and
 * the rows whose labels look wrong. */
#ifndef LW_ANALYSIS_MEASURES_JUDGE_H
#define LW_ANALYSIS_MEASURES_JUDGE_H

#include "analysis/measures/measures.h"

typedef struct {
    int64_t row, choice; /* the class that it looks like, or the label that is farthest off */
    double predicted;    /* that label's value */
    double score;        /* the lead of that class over the row's own, or the squared residual */
} lw_doubt;

typedef struct {
    const lw_study *study;
    bool has_signal;
    int64_t *column_of; /* of each label in the sample's targets, or -1 */
    void *denoised;     /* in the result, unless it was not asked for */
    lw_doubt *doubts;
    int64_t count;
    double *wrong, *seen; /* for each label */
} lw_judge;

lw_status lw_judge_begin(lw_judge *judge, const lw_study *study, int64_t layer, lw_result *result,
                         lw_pool *pool, lw_error *err);

/* `predicted` is in the units of the first subsample's targets. */
void lw_judge_row(lw_judge *judge, int64_t row, const double *predicted, bool sampled);

/* Adds "class_errors" and "suspects" to the layer's entry, as far as they were asked for. */
void lw_judge_end(lw_judge *judge, json_t *entry, bool *failed);

/* Adds to the result a zeroed array "LAYER.NAME" with a row for each of the study's. `layer` may be
 * NULL, and `columns` 0 for a plain list. */
lw_status lw_result_row_array(const lw_study *study, lw_result *result, const char *layer,
                              const char *name, lw_type type, int64_t columns, void **data,
                              lw_error *err);

#endif
