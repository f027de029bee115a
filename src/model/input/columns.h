/* Remembering which columns a model was trained on, and finding them in a later array. */
#ifndef LW_MODEL_INPUT_COLUMNS_H
#define LW_MODEL_INPUT_COLUMNS_H

#include "model/model.h"

/* `used` is `given`, or a selection of its columns. */
lw_status lw_columns_remember(lw_model *model, const lw_array *given, const lw_array *used,
                              lw_error *err);

/* A new hold on those columns of `given`: by name where both have names, else by position. */
lw_status lw_columns_match(const lw_model *model, const lw_array *given, lw_array **matched,
                           lw_error *err);

#endif
