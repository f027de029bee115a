/* MNIST, and the thesis's noisy variant of it. */
#ifndef LW_EXPERIMENTS_DATA_MNIST_H
#define LW_EXPERIMENTS_DATA_MNIST_H

#include "experiments/replicate.h"

typedef struct {
    lw_array *train, *train_labels, *test, *test_labels; /* images are 28 × 28, in 8 bits */
} lw_mnist;

/* Under --quick, the first 2000 training and 1000 test images. */
lw_status lw_rep_mnist(lw_replicate *rep, lw_mnist *mnist, lw_error *err);

/* The same, each image overlaid with an unrelated digit of lower contrast. */
lw_status lw_rep_mnist_noisy(lw_replicate *rep, lw_mnist *mnist, lw_error *err);

#define LW_NOISY_MNIST_SETTING "MNIST-noisy adds an unrelated digit at 0.75 of the contrast."

#endif
