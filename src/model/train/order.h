/* Which rows are held out, and which make up each batch. A batch follows from the seed and the
 * step's number alone, so a run can resume anywhere. */
#ifndef LW_MODEL_TRAIN_ORDER_H
#define LW_MODEL_TRAIN_ORDER_H

#include "model/train/config.h"

typedef struct {
    const lw_model *model;
    int64_t *rows, count; /* for training: in stored order, or easiest first */
    int64_t *held, held_count;
    int64_t *shuffled, epoch; /* positions in `rows`, for the epoch at hand */
} lw_order;

/* Fills training->groups, unless that has been done: by --groups, and by repeated rows. */
lw_status lw_training_find_groups(lw_training *training, lw_error *err);

/* Holds out a random share of the rows, by --validation and in whole groups, and sorts the rest by
 * any --curriculum (Bengio et al. 2009). The lists belong to the training's pool. Fails if no row
 * is left, or the curriculum does not fit. */
lw_status lw_order_plan(lw_order *order, lw_training *training, lw_error *err);

/* `index` counts within the stage, and `number` within the run. Epochs follow one another without
 * a seam, so every batch is full. */
void lw_order_batch(lw_order *order, int64_t index, int64_t number, int64_t *rows);

#endif
