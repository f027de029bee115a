/* Finished trials, kept in a file so that a killed run can go on. Each is filed under a hash of the
 * settings, the labels and the very values that it read, so a changed one is never found. */
#ifndef LW_ANALYSIS_CHECKPOINT_H
#define LW_ANALYSIS_CHECKPOINT_H

#include <pthread.h>

#include "analysis/method.h"

typedef struct {
    const lw_job *job;
    bool resume;
    const char *path; /* NULL keeps nothing */
    uint64_t settings;
    lw_layers *stored;      /* what the file held, on --resume */
    lw_layers *trials;      /* those, and the ones finished since */
    double resumed, sought; /* trials, as this process's share of them */
    double started, due;    /* the clock at the start, and from when on the next write may come */
    bool unsaved;
    lw_error failure; /* of the last write, which does not stop the run */
    pthread_mutex_t lock;
    lw_pool pool;
} lw_checkpoint;

/* `path` may be NULL. Close it also on failure. */
lw_status lw_checkpoint_open(lw_checkpoint *checkpoint, const char *path, bool resume,
                             const lw_job *job, lw_error *err);

/* When the trials are over: brings the file up to date, and notes what was resumed. */
void lw_checkpoint_finish(lw_checkpoint *checkpoint, lw_notes *notes);

/* Removes the file if the whole job has `finished`. */
void lw_checkpoint_close(lw_checkpoint *checkpoint, bool finished);

/* These three may be called from any thread. */
uint64_t lw_checkpoint_key(const lw_checkpoint *checkpoint, const lw_cells *cells,
                           const lw_trial_part *part, bool score_only);
bool lw_checkpoint_restore(lw_checkpoint *checkpoint, uint64_t key, const lw_trial_part *part);
lw_status lw_checkpoint_keep(lw_checkpoint *checkpoint, uint64_t key, const lw_outcome *outcome,
                             lw_error *err);

#endif
