#include "experiments/boltzmann/corpus.h"

#include <math.h>

#include "experiments/boltzmann/recordings.h"

enum { THESIS_STEPS = 240000, STAND_IN_STEPS = 20000, QUICK_STEPS = 60, SIDE = 28 };

typedef enum { TRAIN, TEST, TRANSFER } part;

static lw_status read_digits(lw_lab *lab, lw_corpus *corpus, lw_error *err) {
    lw_mnist mnist;
    LW_TRY(lw_lab_mnist(lab, &mnist, err));
    *corpus = (lw_corpus){"mnist",      "MNIST",     SIDE,       SIDE,
                          THESIS_STEPS, mnist.train, mnist.test, mnist.test_labels};
    if (lab->quick) {
        LW_TRY(lw_lab_rows(lab, corpus->test, NULL, 200, &corpus->test, err));
        LW_TRY(lw_lab_rows(lab, corpus->test_labels, NULL, 200, &corpus->test_labels, err));
    }
    int64_t mirrored[SIDE * SIDE];
    for (int k = 0; k < SIDE * SIDE; k++) mirrored[k] = k - k % SIDE + SIDE - 1 - k % SIDE;
    corpus->transfer_labels = corpus->test_labels;
    LW_TRY(lw_array_select(corpus->test, NULL, 0, mirrored, SIDE * SIDE, &corpus->transfer, err));
    return lw_lab_keep_array(lab, corpus->transfer, err);
}

static lw_status split(lw_lab *lab, const lw_array *inputs, const lw_array *labels,
                       const part *parts, lw_corpus *corpus, lw_error *err) {
    lw_array **into[][2] = {{&corpus->train},
                            {&corpus->test, &corpus->test_labels},
                            {&corpus->transfer, &corpus->transfer_labels}};
    for (part p = TRAIN; p <= TRANSFER; p++) {
        int64_t *rows = LW_NEW(&lab->pool, int64_t, inputs->rows), count = 0;
        if (!rows) return lw_fail_memory(err);
        for (int64_t i = 0; i < inputs->rows; i++)
            if (parts[i] == p) rows[count++] = i;
        if (count < 10)
            return lw_fail(err, LW_ERR_DATA, "the data of %s lacks many of its samples",
                           corpus->title);
        LW_TRY(lw_lab_rows(lab, inputs, rows, count, into[p][0], err));
        if (into[p][1]) LW_TRY(lw_lab_rows(lab, labels, rows, count, into[p][1], err));
    }
    return LW_OK;
}

/* Letters to learn from, a third of them to test on, and digits to transfer to. */
static lw_status read_characters(lw_lab *lab, lw_corpus *corpus, lw_error *err) {
    *corpus = (lw_corpus){"alphadigits", "Alphadigits (a stand-in)", 20, 16, STAND_IN_STEPS};
    lw_array *images, *labels;
    lw_matrix classes;
    LW_TRY(lw_lab_read(lab, "alphadigits.npz", "X", &images, err));
    LW_TRY(lw_lab_read(lab, "alphadigits.npz", "y", &labels, err));
    if (images->columns != 20 * 16 || labels->rows != images->rows || labels->columns != 1)
        return lw_fail_in(err, LW_ERR_DATA, images->file,
                          "X must be 20 × 16 images, and y their classes");
    LW_TRY(lw_array_to_matrix(labels, LW_FLOAT64, &lab->pool, &classes, err));
    part *parts = LW_NEW(&lab->pool, part, images->rows);
    if (!parts) return lw_fail_memory(err);
    for (int64_t i = 0; i < images->rows; i++)
        parts[i] = lw_matrix_get(classes, i, 0) < 10 ? TRANSFER : i % 3 == 0 ? TEST : TRAIN;
    return split(lab, images, labels, parts, corpus, err);
}

/* The words zero to six to learn from, a third of their takes to test on, and three new words. */
static lw_status read_speech(lw_lab *lab, lw_corpus *corpus, lw_error *err) {
    *corpus = (lw_corpus){"fsdd", "spoken digits (a stand-in)", SIDE, SIDE, STAND_IN_STEPS};
    lw_recordings all;
    lw_array *pictures, *labels;
    LW_TRY(lw_lab_recordings(lab, lab->quick ? 2 : INT64_MAX, &all, err));
    int64_t count = all.pictures.rows;
    lw_matrix digits = lw_matrix_new(&lab->pool, LW_FLOAT64, count, 1);
    part *parts = LW_NEW(&lab->pool, part, count);
    if (lab->pool.failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < count; i++) {
        lw_matrix_set(digits, i, 0, all.digits[i]);
        parts[i] = all.digits[i] > 6 ? TRANSFER : all.takes[i] % 3 == 0 ? TEST : TRAIN;
    }
    LW_TRY(lw_lab_wrap(lab, all.pictures, &pictures, err));
    LW_TRY(lw_lab_wrap(lab, digits, &labels, err));
    return split(lab, pictures, labels, parts, corpus, err);
}

lw_status lw_corpus_read(lw_lab *lab, lw_corpus_name which, lw_corpus *corpus, lw_error *err) {
    LW_TRY((which == LW_DIGITS       ? read_digits
            : which == LW_CHARACTERS ? read_characters
                                     : read_speech)(lab, corpus, err));
    if (lab->quick) corpus->steps = QUICK_STEPS;
    return LW_OK;
}
