/* From the outcomes of the layers to a result. */
#ifndef LW_RELIABILITY_SUMMARY_H
#define LW_RELIABILITY_SUMMARY_H

#include "data/result.h"
#include "reliability/inputs.h"
#include "reliability/outcome.h"

typedef struct {
    lw_outcome test, held;
    lw_answers held_labels;
    double width, lambda, locality; /* NaN where the method has none */
    double validation_error;
    int64_t crowded;
} lw_layer_outcome;

typedef struct {
    lw_reliability_settings settings;
    lw_job job;
    lw_inputs inputs;
    lw_local_task task;
    lw_answers truth, predictions;
    lw_layer_outcome *layers;
    lw_pool pool;
} lw_reliability_study;

lw_status lw_reliability_summarise(const lw_reliability_study *study, lw_result *result,
                                   lw_error *err);

#endif
