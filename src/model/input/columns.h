/* The columns that a model was trained on, as its file keeps them. */
#ifndef LW_MODEL_INPUT_COLUMNS_H
#define LW_MODEL_INPUT_COLUMNS_H

#include "model/input/loader.h"

/* Puts the schema among the model's facts. */
lw_status lw_columns_remember(lw_model *model, const lw_schema *schema, lw_error *err);

/* The schema again, in `pool`; it borrows from the model. Fails with LW_ERR_FORMAT where the facts
 * do not fit the model's features. */
lw_status lw_columns_recall(const lw_model *model, lw_pool *pool, lw_schema *schema, lw_error *err);

/* Deals the rows of freshly drawn `weights`, one for each feature, to the columns in the order of
 * their names, so that a column starts from the same weights wherever it stands in its table. Does
 * nothing unless the features are a table's named columns. Fails only through the pool. */
void lw_columns_deal_weights(const lw_loader *loader, lw_matrix weights, lw_pool *pool);

/* Sets "column_names" and "categories", where the model was trained on a table that has them. */
void lw_columns_describe(const lw_model *model, lw_result *result);

#endif
