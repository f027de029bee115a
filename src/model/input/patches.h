/* Square patches of a set of pictures, in their colours or in grey, by model->patches. Without
 * those options a patch is a whole row. */
#ifndef LW_MODEL_INPUT_PATCHES_H
#define LW_MODEL_INPUT_PATCHES_H

#include "data/cells.h"
#include "model/model.h"

/* In training: narrows model->picture and model->features, which start as those of the array, to
 * one patch. `file` is for messages, and may be NULL. */
lw_status lw_patches_prepare(lw_model *model, const char *file, lw_error *err);

/* Checks that the model's shapes, which may come from a file, agree with its patches. */
lw_status lw_patches_build(lw_model *model, lw_error *err);

/* Tells the user how many patches were cut from `pictures`, if any were. */
void lw_patches_note(const lw_model *model, int64_t patches, int64_t pictures, lw_result *result);

/* Checks an array's shape, in training and in use, and tells how many samples it yields. */
lw_status lw_patches_count(const lw_model *model, const lw_array *inputs, int64_t *samples,
                           lw_error *err);

/* Fills `out` with the listed samples, or those from `first` on if `samples` is NULL. Where a
 * sample is cut depends on the model's seed and the sample's number alone. */
void lw_patches_read(const lw_model *model, const lw_cells *cells, const int64_t *samples,
                     int64_t first, lw_matrix out);

#endif
