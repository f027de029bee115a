/* Error bars that know where the labels are noisy, after appendix C of Montavon's thesis (2013). */
#ifndef LAYERWISE_RELIABILITY_H
#define LAYERWISE_RELIABILITY_H

#include <layerwise/options.h>
#include <layerwise/result.h>

/* Estimates a mean and a variance of the label for every test row, in every layer.
 * Each layer of `train` has n rows, as has `labels`. For each, `test` has a layer of m rows with
 * the same width and name (any name will do if both have only one). The options and the keys of
 * `*result` are those of `layerwise reliability` (docs/reliability.md); its arrays, of m rows,
 * are the columns that --out writes.
 * Fails with LW_ERR_ARGUMENT without labels, LW_ERR_DATA if rows, widths or names do not agree,
 * and LW_ERR_CANCELLED if the progress callback asks. */
LW_API lw_status lw_reliability(const lw_layers *train, const lw_array *labels,
                                const lw_layers *test, const lw_options *options,
                                lw_result **result, lw_error *err);

#endif
