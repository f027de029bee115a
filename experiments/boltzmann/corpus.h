/* The three data sets of chapter 4. Two of them stand in for sets that cannot be had freely. */
#ifndef LW_EXPERIMENTS_BOLTZMANN_CORPUS_H
#define LW_EXPERIMENTS_BOLTZMANN_CORPUS_H

#include "experiments/lab.h"

typedef enum { LW_DIGITS, LW_CHARACTERS, LW_SPEECH, LW_CORPORA } lw_corpus_name;

#define LW_ALL_CORPORA "mnist, alphadigits, fsdd"

typedef struct {
    const char *name, *title;
    int64_t height, width;
    int64_t steps; /* of training */
    lw_array *train, *test, *test_labels;
    lw_array *transfer, *transfer_labels; /* classes, or views of them, that training never saw */
} lw_corpus;

lw_status lw_corpus_read(lw_lab *lab, lw_corpus_name which, lw_corpus *corpus, lw_error *err);

/* The dimension at which errors and similarities are quoted: the thesis's 100 for 1000 samples. */
static inline int64_t lw_corpus_rank(const lw_array *rows) {
    return LW_MAX(1, LW_MIN(100, rows->rows / 10));
}

#endif
