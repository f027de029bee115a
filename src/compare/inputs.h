/* From the two lists that a user gives to one data set, with a row for each sample or condition. */
#ifndef LW_COMPARE_INPUTS_H
#define LW_COMPARE_INPUTS_H

#include "data/dataset.h"

typedef struct {
    /* Set by the caller, with the rest zero. */
    const lw_layers *layers, *with; /* `with` may be NULL */
    const lw_array *groups;         /* may be NULL */
    const char *rdms;               /* the option; may be NULL */
    bool kernels;                   /* the layers are kernel matrices */
    lw_dataset_settings missing;

    lw_dataset data;    /* each matrix of a stack is a layer, as lw_rdm_expand makes it */
    int64_t split;      /* how many of its layers come from `layers`; 0 without `with` */
    const char **names; /* theirs in the result, where the two lists may share some */
    bool *is_rdm;
    int64_t rdm_count;
    lw_dataset averaged; /* the rows behind the means, whose messages borrow its names */
    lw_pool pool;
} lw_compare_inputs;

/* Free the inputs also on failure. */
lw_status lw_compare_inputs_prepare(lw_compare_inputs *inputs, lw_error *err);
void lw_compare_inputs_free(lw_compare_inputs *inputs);

#endif
