/* What can be said of layers without labels: their effective rank, their intrinsic dimension, and
 * how like each is to the one before. */
#ifndef LW_ANALYSIS_UNLABELLED_H
#define LW_ANALYSIS_UNLABELLED_H

#include "analysis/settings.h"

lw_status lw_describe_unlabelled(const lw_layers *layers, lw_analysis_settings *settings,
                                 lw_job *job, lw_result **result, lw_error *err);

#endif
