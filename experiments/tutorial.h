/* What the experiments of the tutorial on representation learning share. */
#ifndef LW_EXPERIMENTS_TUTORIAL_H
#define LW_EXPERIMENTS_TUTORIAL_H

#include "experiments/data/mnist.h"
#include "experiments/training.h"

enum { LW_DIGIT_SIDE = 28, LW_DIGIT_PIXELS = LW_DIGIT_SIDE * LW_DIGIT_SIDE };

typedef struct {
    lw_array *inputs, *labels;
} lw_split;

typedef struct {
    lw_split train, validation, test;
} lw_digits;

/* The first `rows` of MNIST's training images, its last 5000, and the test images. Under --quick,
 * 300 of each. */
lw_status lw_rep_digits(lw_replicate *rep, int64_t rows, lw_digits *digits, lw_error *err);

/* The percentage that a model misclassifies. */
lw_status lw_rep_percent_wrong(lw_replicate *rep, const lw_model *model, lw_split split,
                               double *percent, lw_error *err);

/* Samples with the given options, as a float32 matrix that lasts as long as the replicate keeps
 * them. */
lw_status lw_rep_samples(lw_replicate *rep, const lw_model *model, const lw_options *options,
                         lw_matrix *samples, lw_error *err);

/* For each row of `rows`, the nearest of `known`, and its root mean squared difference in shares of
 * white. The distances are added to `distances`. */
lw_status lw_nearest_images(lw_matrix rows, lw_matrix known, int64_t *nearest,
                            lw_moments *distances, lw_error *err);

/* Puts 8-bit digits on the page, `across` to a line. */
void lw_rep_digit_sheet(lw_replicate *rep, lw_matrix images, int64_t across, const char *title,
                        const char *caption);

/* Between two states of the same chains, a row each. It is taken about the mean of all chains, and
 * so is 0 where a chain's past tells nothing of it. */
double lw_chain_correlation(lw_matrix before, lw_matrix after);

#endif
