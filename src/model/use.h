/* What the uses of a trained model share. */
#ifndef LW_MODEL_USE_H
#define LW_MODEL_USE_H

#include "model/settings.h"

typedef struct {
    const lw_model *model;
    const lw_array *inputs, *labels;
    const char *path; /* for encode: the file that gets the arrays, or NULL */
    lw_job job;
    lw_loader loader;
    lw_request request;
    const lw_verb_settings *settings;
} lw_use;

/* Parses the verb's options, opens a loader if the verb reads inputs, and calls `work`. `use` has
 * its first members set and is otherwise zero. `*result` is the caller's, and NULL on failure. */
lw_status lw_use_run(lw_use *use, lw_verb verb, const lw_options *options,
                     lw_status (*work)(lw_use *use, lw_error *err), lw_result **result,
                     lw_error *err);

/* How many rows go through all layers at a time. */
int64_t lw_block_height(const lw_model *model);

/* As lw_model_encode, but the arrays go to a file block by block, and not into the result. */
lw_status lw_model_encode_to(const lw_model *model, const lw_array *inputs, const char *path,
                             const lw_options *options, lw_result **result, lw_error *err);

/* Sums over outputs. For classes a row counts once, and otherwise once for each output. */
typedef struct {
    double count, wrong, absolute, squared;
} lw_errors;

/* `outputs` are as the kind gave them, for the listed `rows` or those from `first` on; the errors
 * are in the user's units. */
void lw_errors_add(lw_errors *errors, const lw_loader *loader, const int64_t *rows, int64_t first,
                   lw_matrix outputs);

/* Sets "kind", "features", "layers", "parameters", and with labels "task" and "classes". */
void lw_model_describe(const lw_model *model, lw_result *result);

#endif
