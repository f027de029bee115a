/* The model file: tensors under plain names, and all else in the metadata. A checkpoint is a model
 * file that also has the LW_STATE tensors and the entry "run". */
#ifndef LW_MODEL_FILE_H
#define LW_MODEL_FILE_H

#include "model/model.h"

/* Writes the file whole or not at all. `run` is borrowed, and NULL for a plain model. */
lw_status lw_model_write(const lw_model *model, const json_t *run, const char *path, lw_error *err);

typedef struct {
    lw_layers *tensors;
    json_t *metadata, *settings, *shapes, *facts, *run; /* the last is NULL for a plain model */
} lw_model_file;

/* Checks the version and the checksum. Close the file also on failure. */
lw_status lw_model_file_open(lw_model_file *file, const char *path, lw_error *err);
void lw_model_file_close(lw_model_file *file);

#endif
