/* The data sets in the folder of --data. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "experiments/lab.h"

enum { SIDE = 28, PIXELS = SIDE * SIDE, QUICK_TRAIN = 2000, QUICK_TEST = 1000 };

static const double CONTRAST =
    0.75; /* of the unrelated digit in MNIST-noisy, against the true one */

lw_status lw_lab_path(lw_lab *lab, const char *file, const char **path, lw_error *err) {
    char *found = lw_pool_format(&lab->pool, "%s/%s", lab->data ? lab->data : "", file);
    if (!found) return lw_fail_memory(err);
    char *dot = strrchr(found, '.');
    if (access(found, F_OK) != 0 && dot && strcmp(dot, ".gz") == 0) *dot = '\0';
    *path = found;
    if (lab->data && access(found, F_OK) == 0) return LW_OK;
    lab->lacks_data = true;
    return lw_fail_in(err, LW_ERR_DATA, lab->data,
                      "this experiment needs %s in the folder of --data; docs/reproduce.md says "
                      "where to get it",
                      file);
}

lw_status lw_lab_read(lw_lab *lab, const char *file, const char *key, lw_array **array,
                      lw_error *err) {
    const char *name;
    LW_TRY(lw_lab_path(lab, file, &name, err));
    if (key && !(name = lw_pool_format(&lab->pool, "%s:%s", name, key))) return lw_fail_memory(err);
    LW_TRY(lw_array_read(name, NULL, array, err));
    return lw_lab_keep_array(lab, *array, err);
}

static lw_status read_part(lw_lab *lab, const char *images_file, const char *labels_file,
                           int64_t quick_rows, lw_array **images, lw_array **labels,
                           lw_error *err) {
    LW_TRY(lw_lab_read(lab, images_file, NULL, images, err));
    LW_TRY(lw_lab_read(lab, labels_file, NULL, labels, err));
    if ((*images)->columns != PIXELS || (*images)->rows != (*labels)->rows ||
        (*images)->rows < quick_rows)
        return lw_fail_in(err, LW_ERR_DATA, (*images)->file,
                          "this is not MNIST: thousands of 28 × 28 images, with a label for each");
    if (!lab->quick) return LW_OK;
    LW_TRY(lw_lab_rows(lab, *images, NULL, quick_rows, images, err));
    return lw_lab_rows(lab, *labels, NULL, quick_rows, labels, err);
}

lw_status lw_lab_mnist(lw_lab *lab, lw_mnist *mnist, lw_error *err) {
    LW_TRY(read_part(lab, "mnist/train-images-idx3-ubyte.gz", "mnist/train-labels-idx1-ubyte.gz",
                     QUICK_TRAIN, &mnist->train, &mnist->train_labels, err));
    return read_part(lab, "mnist/t10k-images-idx3-ubyte.gz", "mnist/t10k-labels-idx1-ubyte.gz",
                     QUICK_TEST, &mnist->test, &mnist->test_labels, err);
}

static lw_status overlay(lw_lab *lab, const char *purpose, lw_array **images, lw_error *err) {
    const lw_array *clean = *images;
    void *data;
    lw_cells cells;
    LW_TRY(lw_array_create(LW_UINT8, 3, (int64_t[]){clean->rows, SIDE, SIDE}, images, &data, err));
    LW_TRY(lw_lab_keep_array(lab, *images, err));
    LW_TRY(lw_cells_open(&cells, clean, err));
    lw_random random = lw_random_stream(lab->seed, purpose, 0);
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

lw_status lw_lab_mnist_noisy(lw_lab *lab, lw_mnist *mnist, lw_error *err) {
    LW_TRY(lw_lab_mnist(lab, mnist, err));
    LW_TRY(overlay(lab, "noisy train", &mnist->train, err));
    return overlay(lab, "noisy test", &mnist->test, err);
}
