/* The options of lw_compare. */
#ifndef LW_ANALYSIS_COMPARE_SETTINGS_H
#define LW_ANALYSIS_COMPARE_SETTINGS_H

#include "core/settings.h"

extern const lw_setting lw_compare_table[];

#endif
