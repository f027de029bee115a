/* Training with callbacks, for callers inside the project. lw_model_train is this without any. */
#ifndef LW_MODEL_TRAIN_TRAIN_H
#define LW_MODEL_TRAIN_TRAIN_H

#include "model/train/config.h"

/* `options` are those of lw_kind_table and of a job, and may be NULL; so may `result`. The caller
 * frees
 * `*model` and `*result`, which are NULL on failure. */
lw_status lw_train(const lw_model_kind *kind, const lw_train_config *config,
                   const lw_options *options, lw_model **model, lw_result **result, lw_error *err);

#endif
