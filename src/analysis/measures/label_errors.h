/* Holding one layer's predictions against the labels: denoised labels, the error of each class, and
 * the rows whose labels look wrong. */
#ifndef LW_ANALYSIS_MEASURES_LABEL_ERRORS_H
#define LW_ANALYSIS_MEASURES_LABEL_ERRORS_H

#include "analysis/measures/measure.h"

typedef struct {
    int64_t row, choice; /* the class that it looks like, or the label that is farthest off */
    double predicted;    /* that label's value */
    double score;        /* the lead of that class over the row's own, or the squared residual */
} lw_suspect;

typedef struct {
    const lw_run_input *input;
    bool has_signal;
    int64_t *column_of; /* of each label in the sample's targets, or -1 */
    void *denoised;     /* in the result, unless it was not asked for */
    lw_suspect *suspects;
    int64_t count;
    double *wrong, *seen; /* for each label */
} lw_label_errors;

lw_status lw_label_errors_begin(lw_label_errors *errors, const lw_run_input *input, int64_t layer,
                                lw_pool *pool, lw_error *err);

/* `predicted` is in the units of the first subsample's targets. */
void lw_label_errors_row(lw_label_errors *errors, int64_t row, const double *predicted,
                         bool sampled);

/* Adds "class_errors" and "suspects" to the layer's entry, as far as they were asked for. */
void lw_label_errors_end(lw_label_errors *errors, json_t *entry, bool *failed);

/* Adds to the result a zeroed array "LAYER.NAME" with a row for each of the study's. `layer` may be
 * NULL, and `columns` 0 for a plain list. */
lw_status lw_row_array_add(const lw_run_input *input, const char *layer, const char *name,
                           lw_type type, int64_t columns, void **data, lw_error *err);

#endif
