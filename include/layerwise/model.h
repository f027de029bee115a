/* Trainable models. Options and results are those of the commands of the same names
 * (docs/training.md). A trained model never changes, so threads may share it. */
#ifndef LAYERWISE_MODEL_H
#define LAYERWISE_MODEL_H

#include <layerwise/options.h>
#include <layerwise/result.h>

typedef struct lw_model lw_model;

/* Trains a model of a `kind`: "mlp", "rbm" and so on.
 * `inputs` has n rows of d features. `labels` has n rows of classes or numeric targets, and may
 * be NULL for a kind that needs none. `result` may be NULL if the record of the training is not
 * wanted.
 * Fails with LW_ERR_ARGUMENT for an unknown kind, LW_ERR_DATA if the arrays do not suit it or
 * each other, LW_ERR_NUMERIC if training diverges, and LW_ERR_CANCELLED if the progress callback
 * asks. */
LW_API lw_status lw_model_train(const char *kind, const lw_array *inputs, const lw_array *labels,
                                const lw_options *options, lw_model **model, lw_result **result,
                                lw_error *err);

/* Frees a model that was trained or loaded. */
LW_API void lw_model_free(lw_model *model);

/* Writes the model to `path` as a safetensors file, whole or not at all. Fails with LW_ERR_IO if
 * that cannot be written. */
LW_API lw_status lw_model_save(const lw_model *model, const char *path, lw_error *err);

/* Reads what lw_model_save wrote. Fails with LW_ERR_IO if `path` cannot be read, and with
 * LW_ERR_FORMAT if the file is damaged, is no model, or is newer than the library. */
LW_API lw_status lw_model_load(const char *path, lw_model **model, lw_error *err);

/* Passes `inputs`, m rows of the d features that the model was trained on, through the model.
 * The arrays of `*result`, of m rows each, are the input and the model's layers, ready for
 * lw_analyze.
 * This and the functions below fail with LW_ERR_DATA if the inputs do not have the model's
 * features. They also fail if the model's kind cannot do what is asked. */
LW_API lw_status lw_model_encode(const lw_model *model, const lw_array *inputs,
                                 const lw_options *options, lw_result **result, lw_error *err);

/* Predicts for `inputs`, m × d. The array "predictions" of `*result` has m rows of numeric
 * targets, or of positions in its list "classes". With classes or several labels a row comes the
 * array "probabilities", or else "scores", with a column for each. */
LW_API lw_status lw_model_predict(const lw_model *model, const lw_array *inputs,
                                  const lw_options *options, lw_result **result, lw_error *err);

/* Scores the model on `inputs`, m × d, and their m `labels`. These may be NULL for a model that
 * is scored without, as by its likelihood. `*result` holds the figures. */
LW_API lw_status lw_model_score(const lw_model *model, const lw_array *inputs,
                                const lw_array *labels, const lw_options *options,
                                lw_result **result, lw_error *err);

/* Draws from a generative model. The array "samples" of `*result` has a row for each draw, in
 * the units of the training inputs. */
LW_API lw_status lw_model_sample(const lw_model *model, const lw_options *options,
                                 lw_result **result, lw_error *err);

/* Describes the model. The result's arrays are its tensors, and "filters" where it has any. */
LW_API lw_status lw_model_inspect(const lw_model *model, const lw_options *options,
                                  lw_result **result, lw_error *err);

#endif
