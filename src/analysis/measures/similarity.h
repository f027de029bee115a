/* The similarity map of an analysis: `compare` with its defaults, on up to 1000 of the rows. */
#ifndef LW_ANALYSIS_MEASURES_SIMILARITY_H
#define LW_ANALYSIS_MEASURES_SIMILARITY_H

#include "analysis/method.h"

/* Sets the result's "similarity", if there are two layers or more. Unless `to_previous` is NULL, it
 * gets each layer's CKA with the one before. */
lw_status lw_similarity_add(const lw_analysis_method *method, const lw_layers *layers,
                            lw_items drawn, lw_result *result, double *to_previous, lw_error *err);

#endif
