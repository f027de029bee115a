/* The training and test rows of every layer, checked against one another. */
#ifndef LW_RELIABILITY_INPUTS_H
#define LW_RELIABILITY_INPUTS_H

#include "reliability/fit.h"

typedef struct {
    lw_dataset train; /* its layers' notes tell of all that was dropped or assumed */
    lw_layers *test;  /* the same layers and columns, in the same order */
    lw_array *test_labels, *predictions; /* in the order of the test rows; either may be NULL */
    int64_t test_rows;
    int64_t *complete, complete_count; /* the test rows that get an estimate */
    lw_pool pool;
} lw_inputs;

/* Pairs layers and their columns by name, and drops what `settings` allow. Fails where the test
 * rows lack a layer or a column, a value is missing, or too few training rows are left. Free the
 * inputs also on failure. */
lw_status lw_inputs_prepare(const lw_layers *train, const lw_array *labels, const lw_layers *test,
                            const lw_reliability_settings *settings, lw_inputs *inputs,
                            lw_error *err);
void lw_inputs_free(lw_inputs *inputs);

/* Reads one layer into `x`, `scaling`, `unit` and `test.x` of the fit, in its pool. Unless the
 * settings fix the scaling, `y` and `groups` choose it. */
lw_status lw_inputs_load(const lw_inputs *inputs, int64_t layer, lw_local_fit *fit, lw_error *err);

#endif
