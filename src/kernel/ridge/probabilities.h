/* Probabilities from a regression on the indicators of classes: the softmax of its outputs, at the
 * temperature under which held-out rows are most likely. That keeps the order of the classes. Where
 * a row has `several` labels, each output s stands for two classes with the outputs s and 1 - s.
 * All matrices are float64, rows by classes. */
#ifndef LW_KERNEL_RIDGE_PROBABILITIES_H
#define LW_KERNEL_RIDGE_PROBABILITIES_H

#include "kernel/ridge/search.h"

/* `indicators` are the targets of the fit whose `errors` these are. Fails only through the pool. */
double lw_ridge_temperature(lw_matrix indicators, const lw_ridge_errors *errors, bool several,
                            lw_pool *pool);

void lw_ridge_probabilities(lw_matrix outputs, double temperature, bool several, lw_matrix out);

#endif
