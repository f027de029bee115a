/* Kernel analysis of layers, after chapter 2 of Montavon's thesis (2013). */
#ifndef LAYERWISE_ANALYSIS_H
#define LAYERWISE_ANALYSIS_H

#include <layerwise/options.h>
#include <layerwise/result.h>

/* Measures the noise and the dimension of a task in every layer. Each layer has one row for each
 * row of `labels`. Options and result are those of `layerwise analyze` (docs/analyze.md). */
LW_API lw_status lw_analyze(const lw_layers *layers, const lw_array *labels,
                            const lw_options *options, lw_result **result, lw_error *err);

#endif
