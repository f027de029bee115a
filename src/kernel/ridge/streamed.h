/* Cross-validated kernel ridge regression for more rows than a kernel matrix can hold.
 *
 * With W + εI = C C' the kernel among the landmarks, a row's features are f = C⁻¹ k(landmarks, x)
 * and a constant (Williams and Seeger 2001). One pass over the rows sums f f' and f y' for each
 * fold; a fold's fit takes the sums of the others; a second pass predicts. */
#ifndef LW_KERNEL_RIDGE_STREAMED_H
#define LW_KERNEL_RIDGE_STREAMED_H

#include "data/partition.h"
#include "kernel/landmarks.h"

typedef struct {
    const int64_t *rows;       /* of the layer */
    const lw_partition *folds; /* of the positions of those */
    int64_t columns;           /* of labels */
    double width, penalty;     /* the width is the divisor of lw_landmarks_kernel */

    /* Both get a block with a row for each of the positions. */
    void (*fill_labels)(void *context, lw_items positions, lw_matrix labels);
    void (*take_predictions)(void *context, lw_items positions, lw_matrix predictions);
    void *context;

    lw_job *job;         /* is only asked whether to stop */
    const lw_team *team; /* each member then takes the predictions of its share; may be NULL */
} lw_streamed_ridge;

/* Takes about n m (4p + 2m) operations for n rows, m landmarks and p features. */
lw_status lw_ridge_stream(const lw_streamed_ridge *ridge, lw_landmarks *landmarks, lw_error *err);

/* The bytes that it needs, besides the landmarks' own. */
double lw_ridge_stream_memory(int64_t landmarks, int64_t columns, int64_t folds);

#endif
