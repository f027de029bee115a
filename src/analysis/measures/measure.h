/* A measure: something that the analysis finds on request, besides the score and the spectrum.
 *
 * It is one file that defines an lw_measure, and one row of the list in table.h. The option, its
 * help, the memory budget, checkpoints, MPI, the JSON and the report's table follow from those. */
#ifndef LW_ANALYSIS_MEASURES_MEASURE_H
#define LW_ANALYSIS_MEASURES_MEASURE_H

#include "analysis/method.h"
#include "analysis/verdict/verdict.h"
#include "kernel/spectra/curve.h"

/* What a measure of a trial is given. */
typedef struct {
    const lw_analysis_method *method;
    const lw_subsample *subsample;
    const lw_distances *distances; /* with LW_NEEDS_DISTANCES */
    const lw_spectrum *spectrum;   /* with LW_NEEDS_VECTORS */
} lw_trial_input;

/* What a measure of the whole run is given, once the verdict stands. It adds to the result. */
typedef struct {
    const lw_analysis_method *method;
    const lw_subsample *subsample; /* the first, as the spectrum took it */
    bool all_rows_alike;           /* a row outside it is as good a test as one that was held out */
    bool class_errors, suspects;   /* were asked for */
    const lw_outcomes *outcomes;
    const lw_verdict *verdict;
    lw_result *result;
    json_t **entries; /* each layer's object in the result */
    lw_pool *pool;    /* is freed after the measure */
} lw_run_input;

enum {
    LW_NEEDS_DISTANCES = 1, /* squared Euclidean ones */
    LW_NEEDS_SPECTRUM = 2,  /* its figures */
    LW_NEEDS_VECTORS = 4,   /* eigenvectors at the width of the least estimated error */
    LW_NEEDS_EXACT = 8,     /* no approximation */
    LW_NEEDS_CLASSES = 16,
};

typedef struct {
    unsigned needs;
    bool in_report;  /* --report asks for it */
    double matrices; /* of n × n, that it takes besides the trial's own */

    /* A measure of each trial writes a number for each key, or `length` numbers for its one key.
     * The result has their mean and spread over the repeats. `pool` is freed after it. */
    const char *keys[2];
    int64_t (*length)(const lw_analysis_method *method);
    lw_status (*of_trial)(const lw_trial_input *input, lw_pool *pool, double *values,
                          lw_error *err);

    lw_status (*of_run)(const lw_run_input *input, lw_error *err);
} lw_measure;

#endif
