/* The options of lw_compare. */
#ifndef LW_COMPARE_SETTINGS_H
#define LW_COMPARE_SETTINGS_H

#include "base/settings.h"

extern const lw_setting lw_compare_table[];

#endif
