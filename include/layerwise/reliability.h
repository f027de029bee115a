/* Error bars that know where the labels are noisy, after appendix C of Montavon's thesis (2013). */
#ifndef LAYERWISE_RELIABILITY_H
#define LAYERWISE_RELIABILITY_H

#include <layerwise/options.h>
#include <layerwise/result.h>

/* Estimates a mean and a variance of the label for every test row, in every layer. Each layer of
 * `train` has one row for each row of `labels`, and `test` has a layer of the same name (any name
 * will do if both have only one). Options and result are those of `layerwise reliability`
 * (docs/reliability.md); the result's arrays are the columns that --out writes. */
LW_API lw_status lw_reliability(const lw_layers *train, const lw_array *labels,
                                const lw_layers *test, const lw_options *options,
                                lw_result **result, lw_error *err);

#endif
