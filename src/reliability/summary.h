/* What a run of lw_reliability found in each layer, and the result that is built from that. */
#ifndef LW_RELIABILITY_SUMMARY_H
#define LW_RELIABILITY_SUMMARY_H

#include "data/result.h"
#include "reliability/evaluation.h"
#include "reliability/inputs.h"

typedef struct {
    lw_estimates test;
    lw_evaluation evaluation; /* on the test rows if they have labels, else on training rows */
    double width, lambda, locality; /* NaN where the method has none */
    lw_scaling_kind scaling;
    double validation_error;
    int64_t truncated; /* as in lw_queries */
} lw_layer_estimates;

typedef struct {
    lw_reliability_settings settings;
    lw_job job;
    lw_inputs inputs;
    lw_local_task task;
    lw_partition groups; /* of the training rows */
    lw_answers truth, predictions;
    lw_layer_estimates *layers; /* one for each of the inputs' */
    lw_pool pool;
} lw_reliability_run;

/* Writes the keys and arrays of docs/reliability.md. Fails only through `result->failed`. */
void lw_reliability_summarise(const lw_reliability_run *run, lw_result *result);

#endif
