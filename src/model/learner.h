/* What the kinds that learn without labels have in common. */
#ifndef LW_MODEL_LEARNER_H
#define LW_MODEL_LEARNER_H

#include "model/input/principal.h"
#include "model/kind.h"

/* The scaled features of a loader. */
lw_row_source lw_loader_source(const lw_loader *loader);

/* Calls `visit` on all rows of the request's loader, at most `height` at a time, in a padded matrix
 * that it may overwrite. */
typedef lw_status lw_block_visit(const lw_model *model, lw_request *request, lw_matrix block,
                                 void *sums, lw_error *err);
lw_status lw_request_visit(const lw_model *model, lw_request *request, int64_t height,
                           lw_block_visit *visit, void *sums, lw_error *err);

/* The summed squares of differences between scaled features, with the scaling undone. */
double lw_unscaled_squares(const lw_model *model, lw_matrix differences);

/* Sets "rmse" from that sum over all rows. */
void lw_request_set_rmse(const lw_model *model, lw_request *request, double squares);

/* The option of `encode` for a kind that can rebuild its inputs, and its entry in `verbs`. */
extern const lw_setting lw_reconstruction_table[];

#define LW_RECONSTRUCTS [LW_ENCODE] = {lw_reconstruction_table, sizeof(bool)}

static inline bool lw_request_reconstructs(const lw_request *request) {
    return request->rebuilt.data;
}

/* Puts a block of scaled features, which it overwrites, in the array "reconstruction". */
lw_status lw_request_reconstruction(const lw_model *model, lw_request *request, lw_matrix block,
                                    lw_error *err);

/* A copy in the request's pool, as the hook `filters` must return. */
lw_status lw_request_copy(lw_request *request, lw_matrix from, lw_matrix *copy, lw_error *err);

/* Fills a float32 matrix with normal numbers of the given deviation. */
void lw_fill_normal(lw_matrix m, double deviation, lw_random random);

#endif
