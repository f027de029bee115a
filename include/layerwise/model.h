/* Trainable models. Options and results are those of the commands of the same names
 * (docs/training.md). A trained model never changes, so threads may share it. */
#ifndef LAYERWISE_MODEL_H
#define LAYERWISE_MODEL_H

#include <layerwise/options.h>
#include <layerwise/result.h>

typedef struct lw_model lw_model;

/* `kind` is "mlp", "rbm" and so on. `labels` may be NULL for a kind that needs none, and `result`
 * if the record of the training is not wanted. */
LW_API lw_status lw_model_train(const char *kind, const lw_array *inputs, const lw_array *labels,
                                const lw_options *options, lw_model **model, lw_result **result,
                                lw_error *err);
LW_API void lw_model_free(lw_model *model);

/* The file is a safetensors file. One that is damaged, or newer than the library, is refused. */
LW_API lw_status lw_model_save(const lw_model *model, const char *path, lw_error *err);
LW_API lw_status lw_model_load(const char *path, lw_model **model, lw_error *err);

/* The result's arrays are the input and the model's layers, ready for lw_analyze. */
LW_API lw_status lw_model_encode(const lw_model *model, const lw_array *inputs,
                                 const lw_options *options, lw_result **result, lw_error *err);

/* The result's array "predictions" holds numeric targets, or positions in its list "classes".
 * With classes or several labels a row comes the array "probabilities", or else "scores". */
LW_API lw_status lw_model_predict(const lw_model *model, const lw_array *inputs,
                                  const lw_options *options, lw_result **result, lw_error *err);

/* `labels` may be NULL for a model that is scored without, as by its likelihood. */
LW_API lw_status lw_model_score(const lw_model *model, const lw_array *inputs,
                                const lw_array *labels, const lw_options *options,
                                lw_result **result, lw_error *err);

/* The result's array "samples" is in the units of the training inputs. */
LW_API lw_status lw_model_sample(const lw_model *model, const lw_options *options,
                                 lw_result **result, lw_error *err);

/* Describes the model. The result's arrays are its tensors, and "filters" where it has any. */
LW_API lw_status lw_model_inspect(const lw_model *model, const lw_options *options,
                                  lw_result **result, lw_error *err);

#endif
