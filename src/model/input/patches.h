/* Square patches of a set of pictures, in their colours or in grey. */
#ifndef LW_MODEL_INPUT_PATCHES_H
#define LW_MODEL_INPUT_PATCHES_H

#include "model/kind.h"

typedef struct {
    int64_t side, count; /* without a side, the whole picture is the patch */
    bool grey;
} lw_patch_settings;

extern const lw_setting lw_patch_table[];

/* The input stage of a kind that takes patches, but whitens by itself if at all. The hooks serve
 * any stage whose struct begins with an lw_patch_settings. */
extern const lw_input_stage lw_patch_stage;

bool lw_patches_change(const lw_model *model);
lw_status lw_patches_prepare(lw_model *model, const lw_array *inputs, lw_error *err);
lw_status lw_patches_build(lw_model *model, lw_error *err);
lw_status lw_patches_fit(lw_model *model, lw_training *training, lw_error *err);
lw_status lw_patches_count(const lw_model *model, const lw_array *inputs, int64_t *samples,
                           lw_error *err);
void lw_patches_read(const lw_model *model, const lw_cells *cells, const int64_t *samples,
                     int64_t first, lw_matrix out);

#endif
