/* What the experiments of appendix C share. */
#ifndef LW_EXPERIMENTS_RELIABILITY_H
#define LW_EXPERIMENTS_RELIABILITY_H

#include "experiments/lab.h"

enum { LW_GP, LW_PA, LW_LRDE, LW_METHODS };

/* As --method takes them, and as figures show them. */
extern const char *const lw_method_words[LW_METHODS], *const lw_method_titles[LW_METHODS];

typedef struct {
    lw_array *train, *labels, *test;
    lw_array *test_labels; /* may be NULL */
} lw_holdout;

/* Runs lw_reliability with further options as words. */
lw_status lw_lab_reliability(lw_lab *lab, const lw_holdout *split, int method, const char *words,
                             lw_result **result, lw_error *err);

double lw_correlation(const double *a, const double *b, int64_t count);

#endif
