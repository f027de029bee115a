/* Kernel analysis of layers, after chapter 2 of Montavon's thesis (2013). */
#ifndef LAYERWISE_ANALYSIS_H
#define LAYERWISE_ANALYSIS_H

#include <layerwise/options.h>
#include <layerwise/result.h>

/* Scores every layer on a task, names the best, and measures noise and dimension.
 * `layers` holds arrays of n rows each and of any width. `labels` has n rows: classes, as
 * numbers or text, or numeric targets in one or more columns. Without labels (NULL), the
 * layers are only described. The options and the keys of
 * `*result` are those of `layerwise analyze` (docs/analyze.md).
 * Fails with LW_ERR_DATA if the numbers of rows differ or the labels define no task,
 * LW_ERR_NUMERIC if a decomposition fails, and LW_ERR_CANCELLED if the progress callback asks. */
LW_API lw_status lw_analyze(const lw_layers *layers, const lw_array *labels,
                            const lw_options *options, lw_result **result, lw_error *err);

/* The same for several tasks, which share each factorisation, and for a test set.
 * `tasks` holds an array of labels under each task's name; with more than one, the result lists
 * them under "tasks", and a missing label leaves its row out of that task alone. `test_layers` and
 * `test_tasks` hold other rows of the same layers and tasks, or are both NULL. All are borrowed.
 * Fails as lw_analyze does, and with LW_ERR_DATA if the test set lacks a layer or a task. */
LW_API lw_status lw_analyze_tasks(const lw_layers *layers, const lw_layers *tasks,
                                  const lw_layers *test_layers, const lw_layers *test_tasks,
                                  const lw_options *options, lw_result **result, lw_error *err);

/* Measures how alike layers are, by the overlap of their kernel components, CKA and RSA.
 * Each of `layers` is compared with each of `with`, or with each other if `with` is NULL. All
 * hold the same n samples in the same order, in any width. The options and the keys of `*result`
 * are those of `layerwise compare` (docs/compare.md); its matrices have a row for each of
 * `layers`.
 * Fails with LW_ERR_DATA if a list is empty, the numbers of rows differ or n is under 4, and
 * otherwise as lw_analyze does. */
LW_API lw_status lw_compare(const lw_layers *layers, const lw_layers *with,
                            const lw_options *options, lw_result **result, lw_error *err);

#endif
