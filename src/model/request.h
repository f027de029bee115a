/* One use of a trained model, as the hooks of its kind see it. */
#ifndef LW_MODEL_REQUEST_H
#define LW_MODEL_REQUEST_H

#include "model/input/loader.h"

/* Hooks leave the model as it is, and work in `pool`, which ends with the request. */
typedef struct {
    lw_job *job;
    void *settings;          /* by the kind's table for this verb */
    const lw_loader *loader; /* NULL for sample and inspect */
    lw_result *result;       /* top-level numbers, strings and lists of them are printed */
    int64_t first, next;     /* the first row of the block at hand, and of the one after */
    lw_matrix rebuilt;       /* for the block's reconstruction; no data unless that is asked for */
    void *scratch; /* NULL at the first block, which is the largest; then the hook's own */
    lw_pool pool;
} lw_request;

/* A pass over the loader's rows, as scaled features in a padded block that may be overwritten:
 *
 *     lw_matrix block = lw_request_start(request, "scoring", 256);
 *     while (lw_request_next(request, &block)) ...
 *     return lw_request_status(request, err);
 *
 * The loop ends early if the job is cancelled or the pool has failed, so allocations made from the
 * pool before it need no test of their own. `stage` is the title of the progress bar. */
lw_matrix lw_request_start(lw_request *request, const char *stage, int64_t height);
bool lw_request_next(lw_request *request, lw_matrix *block);
lw_status lw_request_status(const lw_request *request, lw_error *err);

/* Adds a new array to the result. `*values` is its memory, as rows without padding. */
lw_status lw_request_array(lw_request *request, const char *name, lw_type type, int axes,
                           const int64_t *shape, lw_matrix *values, lw_error *err);

#endif
