/* Opening a loader. It borrows the model and holds the arrays. Close it also after a failure. */
#ifndef LW_MODEL_INPUT_OPEN_H
#define LW_MODEL_INPUT_OPEN_H

#include "model/input/loader.h"

/* For use: checks arrays against a built model, whose task they get, and leaves out the rows that
 * `dropping` names. `labels` may be NULL, and must be if the model has no outputs. */
lw_status lw_loader_open(lw_loader *loader, const lw_model *model, const lw_array *inputs,
                         const lw_array *labels, lw_dataset_settings dropping, lw_error *err);

/* For training: gives an empty model its shapes, columns, task and classes; the columns are those
 * of `init`, if that is not NULL and knows any. The loader can be read once the model is built and
 * its scaling fitted. */
lw_status lw_loader_adopt(lw_loader *loader, lw_model *model, const lw_array *inputs,
                          const lw_array *labels, const lw_model *init, lw_error *err);

void lw_loader_close(lw_loader *loader);

#endif
