/* A user's arrays as a model sees them: through its input stage, scaled, a few rows at a time. */
#ifndef LW_MODEL_INPUT_LOADER_H
#define LW_MODEL_INPUT_LOADER_H

#include "base/random.h"
#include "data/cells.h"
#include "model/model.h"

/* Reading cannot fail, and threads may share a loader. */
typedef struct {
    const lw_model *model;
    int64_t rows; /* samples; an input stage may make several from one row of the array */
    lw_dataset data;
    lw_cells cells;
    double boost; /* what brings 8-bit values and values in [0, 1] to the model's own range */
    bool labelled;
    int64_t *classes; /* LW_CLASSIFY: each row's output of the model; -1 if it has none such */
    lw_pool pool;
} lw_loader;

/* Checks arrays against a built model, perhaps leaving out rows; the task is always the model's.
 * `labels` may be NULL. Close the loader also on failure. */
lw_status lw_loader_open(lw_loader *loader, const lw_model *model, const lw_array *inputs,
                         const lw_array *labels, lw_dataset_settings dropping, lw_error *err);
void lw_loader_close(lw_loader *loader);

/* Fill `out`, of either precision, from the listed rows, or from `first` on if `rows` is NULL.
 * Under --binarize sample the bits depend on the model's seed, the row and `draw`. */
void lw_loader_inputs(const lw_loader *loader, const int64_t *rows, int64_t first, uint64_t draw,
                      lw_matrix out);
void lw_loader_targets(const lw_loader *loader, const int64_t *rows, int64_t first, lw_matrix out);

/* The two halves of lw_loader_inputs: the features in the user's units, and their scaling. */
void lw_loader_features(const lw_loader *loader, const int64_t *rows, int64_t first, lw_matrix out);
void lw_scale_inputs(const lw_model *model, const int64_t *rows, int64_t first, uint64_t draw,
                     lw_matrix features);

/* The mean and the variance of each feature as the kind sees it. Either may be NULL. */
lw_status lw_loader_moments(const lw_loader *loader, double *means, double *variances,
                            lw_error *err);

/* For training: opens the arrays and gives the model its shapes. */
lw_status lw_loader_adopt(lw_loader *loader, lw_model *model, const lw_array *inputs,
                          const lw_array *labels, lw_error *err);

#endif
