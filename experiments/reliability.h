/* What the experiments of appendix C share. */
#ifndef LW_EXPERIMENTS_RELIABILITY_H
#define LW_EXPERIMENTS_RELIABILITY_H

#include "experiments/replicate.h"

enum { LW_GP, LW_PA, LW_LRDE, LW_METHODS };

/* As --method takes them, and as figures show them. */
extern const char *const lw_method_words[LW_METHODS], *const lw_method_titles[LW_METHODS];

typedef struct {
    lw_array *train, *labels, *test;
    lw_array *test_labels; /* may be NULL */
} lw_holdout;

enum { LW_SHARES = 100 };
typedef enum { LW_BY_VARIANCE, LW_BY_P_VALUE, LW_RANKINGS } lw_ranking;

typedef struct {
    double *means, *deviations; /* for each test row, in the replicate's pool */

    /* With test labels: the error rate or RMSE of the most trusted 1%, 2% ... of the rows. */
    double error_kept[LW_RANKINGS][LW_SHARES];
} lw_predicted_errors;

/* Runs lw_reliability with further options as words. */
lw_status lw_rep_reliability(lw_replicate *rep, const lw_holdout *split, int method,
                             const char *words, lw_predicted_errors *found, lw_error *err);

double lw_correlation(const double *a, const double *b, int64_t count);

#endif
