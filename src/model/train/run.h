/* One run of training, as train.c sets it up, loop.c steps it and checkpoint.c keeps it. */
#ifndef LW_MODEL_TRAIN_RUN_H
#define LW_MODEL_TRAIN_RUN_H

#include "model/train/config.h"
#include "model/train/order.h"

/* Where the loop stands. It lies in a tensor, so that checkpoints carry it. */
typedef struct {
    double stage, index, number;
    double loss_sum, loss_count;  /* since the last log entry */
    double first_loss, last_loss; /* of the stage */
    double averaged_at;           /* the index up to which the average reaches */
    double best, best_number, stale, stopped;
} lw_position;

/* A learned tensor, with its running average and its best values where these are kept. */
typedef struct {
    lw_matrix values, average, best;
} lw_tracked_tensor;

typedef struct {
    lw_model *model;
    const lw_train_config *config;
    lw_job job;
    lw_loader loader;
    lw_training training;
    lw_order order;

    lw_position *at;
    lw_tracked_tensor *learned;
    int64_t learned_count;
    json_t *history;

    lw_batch batch;
    int64_t *rows;

    uint32_t fingerprint; /* of the data */
    double checkpoint_due, checkpoint_number;
} lw_run;

/* Before the model is built: holds out rows, and resolves the batch, the number of steps and what
 * follows from them. */
lw_status lw_loop_plan(lw_run *run, lw_error *err);

/* After the kind's `start`: all steps of all stages. Fails with LW_ERR_NUMERIC if training
 * diverges. */
lw_status lw_loop_run(lw_run *run, lw_error *err);

/* The rate of a stage's step. */
double lw_loop_rate(const lw_loop_settings *loop, int64_t index);

/* Prepares for checkpoints, and under --resume restores the last one. */
lw_status lw_checkpoint_begin(lw_run *run, lw_error *err);
lw_status lw_checkpoint_write(lw_run *run, lw_error *err);

/* The mean loss or error on the rows that are held out. */
lw_status lw_validate(lw_run *run, double *score, lw_error *err);

/* Whether all tensors are free of NaN and infinity, apart from the loop's own. */
bool lw_model_is_finite(const lw_model *model);

#endif
