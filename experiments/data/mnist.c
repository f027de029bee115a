#include "experiments/data/mnist.h"

enum { SIDE = 28, PIXELS = SIDE * SIDE, QUICK_TRAIN = 2000, QUICK_TEST = 1000 };

static const double CONTRAST =
    0.75; /* of the unrelated digit in MNIST-noisy, against the true one */

static lw_status read_part(lw_replicate *rep, const char *images_file, const char *labels_file,
                           int64_t quick_rows, lw_array **images, lw_array **labels,
                           lw_error *err) {
    LW_TRY(lw_data_array(rep->data, "mnist", images_file, NULL, images, err));
    LW_TRY(lw_data_array(rep->data, "mnist", labels_file, NULL, labels, err));
    if ((*images)->columns != PIXELS || (*images)->rows != (*labels)->rows ||
        (*images)->rows < quick_rows)
        return lw_fail_in(err, LW_ERR_DATA, (*images)->file,
                          "this is not MNIST: thousands of 28 × 28 images, with a label for each");
    if (!rep->quick) return LW_OK;
    LW_TRY(lw_rep_rows(rep, *images, NULL, quick_rows, images, err));
    return lw_rep_rows(rep, *labels, NULL, quick_rows, labels, err);
}

lw_status lw_rep_mnist(lw_replicate *rep, lw_mnist *mnist, lw_error *err) {
    LW_TRY(read_part(rep, "mnist/train-images-idx3-ubyte.gz", "mnist/train-labels-idx1-ubyte.gz",
                     QUICK_TRAIN, &mnist->train, &mnist->train_labels, err));
    return read_part(rep, "mnist/t10k-images-idx3-ubyte.gz", "mnist/t10k-labels-idx1-ubyte.gz",
                     QUICK_TEST, &mnist->test, &mnist->test_labels, err);
}

static lw_status overlay(lw_replicate *rep, const char *purpose, lw_array **images, lw_error *err) {
    const lw_array *clean = *images;
    void *data;
    lw_cells cells;
    LW_TRY(lw_array_create(LW_UINT8, 3, (int64_t[]){clean->rows, SIDE, SIDE}, images, &data, err));
    LW_TRY(lw_rep_own_array(rep, *images, err));
    LW_TRY(lw_cells_open(&cells, clean, err));
    lw_random random = lw_random_stream(rep->seed, purpose, 0);
    uint8_t *pixel = data;
    for (int64_t i = 0; i < clean->rows; i++) {
        float pair[2][PIXELS];
        int64_t rows[] = {i, (i + 1 + lw_random_below(&random, clean->rows - 1)) % clean->rows};
        lw_cells_gather(&cells, rows, 0, lw_matrix_over(pair, LW_FLOAT32, 2, PIXELS));
        for (int j = 0; j < PIXELS; j++)
            *pixel++ = (uint8_t)lrint((pair[0][j] + CONTRAST * pair[1][j]) / (1 + CONTRAST));
    }
    lw_cells_close(&cells);
    return LW_OK;
}

lw_status lw_rep_mnist_noisy(lw_replicate *rep, lw_mnist *mnist, lw_error *err) {
    LW_TRY(lw_rep_mnist(rep, mnist, err));
    LW_TRY(overlay(rep, "noisy train", &mnist->train, err));
    return overlay(rep, "noisy test", &mnist->test, err);
}
