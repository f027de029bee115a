/* The three data sets of chapter 4. Two of them stand in for sets that cannot be had freely. */
#ifndef LW_EXPERIMENTS_DATA_IMAGES_H
#define LW_EXPERIMENTS_DATA_IMAGES_H

#include "experiments/replicate.h"

typedef enum { LW_DIGITS, LW_CHARACTERS, LW_SPEECH, LW_IMAGE_SETS } lw_image_set_name;

typedef struct {
    const char *name, *title;
    int64_t height, width;
    int64_t steps; /* of training */
    lw_array *train, *test, *test_labels;
    lw_array *transfer, *transfer_labels; /* classes, or views of them, that training never saw */
} lw_image_set;

lw_status lw_rep_image_set(lw_replicate *rep, lw_image_set_name which, lw_image_set *set,
                           lw_error *err);

/* Claims are judged on MNIST, since the stand-ins are not the thesis's data. Those are only drawn:
 * under --full and --quick, and if their files are there. */
bool lw_rep_uses_set(lw_replicate *rep, lw_image_set_name which);

/* The dimension at which errors and similarities are quoted: the thesis's 100 for 1000 samples. */
static inline int64_t lw_quoted_rank(const lw_array *rows) {
    return LW_MAX(1, LW_MIN(100, rows->rows / 10));
}

#endif
