/* Telling several tasks from one task of several columns. */
#ifndef LW_ANALYSIS_ROWS_TASKS_H
#define LW_ANALYSIS_ROWS_TASKS_H

#include "data/labels.h"
#include "data/layers.h"

/* Up to this many named columns of one kind are a task each; more are the targets of one. */
enum { LW_FEW_COLUMNS = 8 };

/* Makes `*tasks`, with an array for each task: those of `given`, and for a table its columns under
 * their names. A table stays whole if `task` says what it is, if its columns are indicators or
 * probabilities of classes, or if they are many and all numbers. Free it also on failure. */
lw_status lw_tasks_split(const lw_layers *given, lw_task task, lw_layers **tasks, lw_error *err);

#endif
