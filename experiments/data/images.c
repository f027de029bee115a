#include "experiments/data/images.h"

#include <math.h>

#include "experiments/data/mnist.h"
#include "experiments/data/recordings.h"

#define ALPHADIGITS "binaryalphadigs.mat"
#define ALPHADIGITS_AS_ARRAYS "alphadigits.npz"

enum { THESIS_STEPS = 240000, STAND_IN_STEPS = 20000, QUICK_STEPS = 60, SIDE = 28 };

typedef enum { TRAIN, TEST, TRANSFER } part;

static lw_status read_digits(lw_replicate *rep, lw_image_set *set, lw_error *err) {
    lw_mnist mnist;
    LW_TRY(lw_rep_mnist(rep, &mnist, err));
    *set = (lw_image_set){"mnist",
                          "MNIST",
                          SIDE,
                          SIDE,
                          rep->full ? THESIS_STEPS : THESIS_STEPS / 10,
                          mnist.train,
                          mnist.test,
                          mnist.test_labels};
    if (rep->quick) {
        LW_TRY(lw_rep_rows(rep, set->test, NULL, 200, &set->test, err));
        LW_TRY(lw_rep_rows(rep, set->test_labels, NULL, 200, &set->test_labels, err));
    }
    int64_t mirrored[SIDE * SIDE];
    for (int k = 0; k < SIDE * SIDE; k++) mirrored[k] = k - k % SIDE + SIDE - 1 - k % SIDE;
    set->transfer_labels = set->test_labels;
    LW_TRY(lw_array_select(set->test, NULL, 0, mirrored, SIDE * SIDE, &set->transfer, err));
    return lw_rep_own_array(rep, set->transfer, err);
}

static lw_status split(lw_replicate *rep, const lw_array *inputs, const lw_array *labels,
                       const part *parts, lw_image_set *set, lw_error *err) {
    lw_array **into[][2] = {
        {&set->train}, {&set->test, &set->test_labels}, {&set->transfer, &set->transfer_labels}};
    for (part p = TRAIN; p <= TRANSFER; p++) {
        int64_t *rows = LW_NEW(&rep->pool, int64_t, inputs->rows), count = 0;
        if (!rows) return lw_fail_memory(err);
        for (int64_t i = 0; i < inputs->rows; i++)
            if (parts[i] == p) rows[count++] = i;
        if (count < 10)
            return lw_fail(err, LW_ERR_DATA, "the data of %s lacks many of its samples",
                           set->title);
        LW_TRY(lw_rep_rows(rep, inputs, rows, count, into[p][0], err));
        if (into[p][1]) LW_TRY(lw_rep_rows(rep, labels, rows, count, into[p][1], err));
    }
    return LW_OK;
}

/* The publisher's file is a cell array of 36 classes by 39 images, in which the class runs fastest.
 */
static lw_status read_alphadigits(lw_replicate *rep, lw_array **images, lw_array **labels,
                                  lw_error *err) {
    if (lw_data_find(rep->data, ALPHADIGITS_AS_ARRAYS)) {
        LW_TRY(lw_data_array(rep->data, "alphadigits", ALPHADIGITS_AS_ARRAYS, "X", images, err));
        return lw_data_array(rep->data, "alphadigits", ALPHADIGITS_AS_ARRAYS, "y", labels, err);
    }
    LW_TRY(lw_data_array(rep->data, "alphadigits", ALPHADIGITS, "dat", images, err));
    int64_t count = (*images)->rows, *by_class = LW_NEW(&rep->pool, int64_t, count);
    lw_matrix classes = lw_matrix_new(&rep->pool, LW_FLOAT64, count, 1);
    if (rep->pool.failed) return lw_fail_memory(err);
    for (int64_t kind = 0, at = 0; kind < 36; kind++)
        for (int64_t row = kind; row < count; row += 36) {
            lw_matrix_set(classes, at, 0, (double)kind);
            by_class[at++] = row;
        }
    LW_TRY(lw_rep_rows(rep, *images, by_class, count, images, err));
    return lw_rep_wrap(rep, classes, labels, err);
}

/* Letters to learn from, a third of them to test on, and digits to transfer to. */
static lw_status read_characters(lw_replicate *rep, lw_image_set *set, lw_error *err) {
    *set = (lw_image_set){"alphadigits", "Alphadigits (a stand-in)", 20, 16, STAND_IN_STEPS};
    lw_array *images, *labels;
    lw_matrix classes;
    LW_TRY(read_alphadigits(rep, &images, &labels, err));
    if (images->columns != 20 * 16 || labels->rows != images->rows || labels->columns != 1)
        return lw_fail_in(err, LW_ERR_DATA, images->file,
                          "X must be 20 × 16 images, and y their classes");
    LW_TRY(lw_array_to_matrix(labels, LW_FLOAT64, &rep->pool, &classes, err));
    part *parts = LW_NEW(&rep->pool, part, images->rows);
    if (!parts) return lw_fail_memory(err);
    for (int64_t i = 0; i < images->rows; i++)
        parts[i] = lw_matrix_get(classes, i, 0) < 10 ? TRANSFER : i % 3 == 0 ? TEST : TRAIN;
    return split(rep, images, labels, parts, set, err);
}

/* The words zero to six to learn from, a third of their takes to test on, and three new words. */
static lw_status read_speech(lw_replicate *rep, lw_image_set *set, lw_error *err) {
    *set = (lw_image_set){"fsdd", "spoken digits (a stand-in)", SIDE, SIDE, STAND_IN_STEPS};
    lw_recordings all;
    lw_array *pictures, *labels;
    LW_TRY(lw_rep_recordings(rep, rep->quick ? 2 : INT64_MAX, &all, err));
    int64_t count = all.pictures.rows;
    lw_matrix digits = lw_matrix_new(&rep->pool, LW_FLOAT64, count, 1);
    part *parts = LW_NEW(&rep->pool, part, count);
    if (rep->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++) {
        lw_matrix_set(digits, i, 0, all.digits[i]);
        parts[i] = all.digits[i] > 6 ? TRANSFER : all.takes[i] % 3 == 0 ? TEST : TRAIN;
    }
    LW_TRY(lw_rep_wrap(rep, all.pictures, &pictures, err));
    LW_TRY(lw_rep_wrap(rep, digits, &labels, err));
    return split(rep, pictures, labels, parts, set, err);
}

bool lw_rep_uses_set(lw_replicate *rep, lw_image_set_name which) {
    if (which == LW_DIGITS) return true;
    if (!rep->shown || !(rep->full || rep->quick)) return false;
    if (which == LW_SPEECH) return lw_data_find(rep->data, LW_RECORDINGS_FILE);
    return lw_data_find(rep->data, ALPHADIGITS) || lw_data_find(rep->data, ALPHADIGITS_AS_ARRAYS);
}

lw_status lw_rep_image_set(lw_replicate *rep, lw_image_set_name which, lw_image_set *set,
                           lw_error *err) {
    LW_TRY((which == LW_DIGITS       ? read_digits
            : which == LW_CHARACTERS ? read_characters
                                     : read_speech)(rep, set, err));
    if (rep->quick) set->steps = QUICK_STEPS;
    return LW_OK;
}
