/* What the experiments of the tutorial on representation learning share. */
#ifndef LW_EXPERIMENTS_TUTORIAL_H
#define LW_EXPERIMENTS_TUTORIAL_H

#include "data/moments.h"
#include "experiments/lab.h"

enum { LW_DIGIT_SIDE = 28, LW_DIGIT_PIXELS = LW_DIGIT_SIDE * LW_DIGIT_SIDE };

typedef struct {
    lw_array *inputs, *labels;
} lw_split;

typedef struct {
    lw_split train, validation, test;
} lw_digits;

/* The first `rows` of MNIST's training images, its last 5000, and the test images. Under --quick,
 * 300 of each. */
lw_status lw_lab_digits(lw_lab *lab, int64_t rows, lw_digits *digits, lw_error *err);

/* The percentage that a model misclassifies. */
lw_status lw_lab_percent_wrong(lw_lab *lab, const lw_model *model, lw_split split, double *percent,
                               lw_error *err);

/* Samples with the given options, as a float32 matrix that lasts as long as the lab keeps them. */
lw_status lw_lab_samples(lw_lab *lab, const lw_model *model, const lw_options *options,
                         lw_matrix *samples, lw_error *err);

/* For each row of `rows`, the nearest of `known`, and its root mean squared difference in shares of
 * white. The distances are added to `distances`. */
lw_status lw_nearest_images(lw_matrix rows, lw_matrix known, int64_t *nearest,
                            lw_moments *distances, lw_error *err);

/* Puts 8-bit digits on the page, `across` to a line. */
void lw_lab_digit_sheet(lw_lab *lab, lw_matrix images, int64_t across, const char *title,
                        const char *caption);

static inline double lw_standard_error(const lw_moments *moments) {
    return lw_moments_deviation(moments) / sqrt((double)moments->count);
}

/* Whether the first mean lies below the second by more than twice the standard error. */
static inline bool lw_clearly_below(const lw_moments *first, const lw_moments *second) {
    return second->mean - first->mean >
           2 * hypot(lw_standard_error(first), lw_standard_error(second));
}

#endif
