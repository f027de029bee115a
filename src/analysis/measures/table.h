/* The list of measures, and what the analysis does with those that are asked for. */
#ifndef LW_ANALYSIS_MEASURES_TABLE_H
#define LW_ANALYSIS_MEASURES_TABLE_H

#include "analysis/measures/measure.h"

/* A row gives the NAME of an lw_measure_NAME, and its word in --measures. */
#define LW_MEASURES(ROW)                                                                           \
    ROW(ridge, "ridge")                                                                            \
    ROW(knn, "knn")                                                                                \
    ROW(effective_dimension, "effective-dimension")                                                \
    ROW(loo, "loo")                                                                                \
    ROW(logistic, "logistic")                                                                      \
    ROW(class_errors, "class-errors")                                                              \
    ROW(suspects, "suspects")                                                                      \
    ROW(more_labels, "more-labels")                                                                \
    ROW(scatter, "scatter")                                                                        \
    ROW(similarity, "similarity")

#define LW_MEASURE_WORD(name, word) word ", "
#define LW_MEASURE_WORDS LW_MEASURES(LW_MEASURE_WORD)

/* --coordinates is a measure too, asked for by its own option. */
#define LW_MEASURE_INDEX(name, word) LW_MEASURE_##name,
enum { LW_MEASURES(LW_MEASURE_INDEX) LW_MEASURE_coordinates, LW_MEASURE_COUNT };

/* Turns the words of --measures, which may be NULL, into a bit for each. */
lw_status lw_measures_parse(const char *words, unsigned *measures, lw_error *err);

/* Drops from the method what cannot be measured on this data set, with a note there. */
lw_status lw_measures_restrict(lw_analysis_method *method, lw_dataset *data, lw_error *err);

/* Of the measures that the method asks for: the option of the first that has one of the needs, or
 * NULL; the matrices that they take; the numbers that they add to a trial. */
const char *lw_measures_needing(const lw_analysis_method *method, unsigned needs);
double lw_measures_matrices(const lw_analysis_method *method);
int64_t lw_measures_size(const lw_analysis_method *method);

/* Fills the outcome's measures. `widths` holds the subsample's rows, and is spent afterwards. */
lw_status lw_measures_of_trial(const lw_analysis_method *method, const lw_subsample *subsample,
                               lw_widths *widths, const lw_outcome *outcome, lw_error *err);

/* Calls `visit` with each of their keys, the place of its numbers among a trial's measures, and its
 * length, which is 0 for a single number. */
void lw_measures_list(const lw_analysis_method *method,
                      void (*visit)(void *context, const char *key, int64_t place, int64_t length),
                      void *context);

/* Runs those that look at the whole run. */
lw_status lw_measures_of_run(lw_run_input input, lw_error *err);

#endif
