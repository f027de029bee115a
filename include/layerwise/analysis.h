/* Kernel analysis of layers, after chapter 2 of Montavon's thesis (2013). */
#ifndef LAYERWISE_ANALYSIS_H
#define LAYERWISE_ANALYSIS_H

#include <layerwise/options.h>
#include <layerwise/result.h>

/* Measures the noise and the dimension of a task in every layer. Each layer has one row for each
 * row of `labels`. Options and result are those of `layerwise analyze` (docs/analyze.md). */
LW_API lw_status lw_analyze(const lw_layers *layers, const lw_array *labels,
                            const lw_options *options, lw_result **result, lw_error *err);

/* Measures how alike the layers are: each with each of `with`, or with each other if that is NULL.
 * All have the same samples in the same order. Options and result are those of `layerwise compare`
 * (docs/compare.md). */
LW_API lw_status lw_compare(const lw_layers *layers, const lw_layers *with,
                            const lw_options *options, lw_result **result, lw_error *err);

#endif
