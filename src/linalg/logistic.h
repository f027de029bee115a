/* Multinomial logistic regression with an L2 penalty, by L-BFGS, in float32.
 *
 * The folds of a cross-validation are fitted as one problem, side by side: the products are then
 * wide enough for BLAS, and the features are read once for all of them. */
#ifndef LW_LINALG_LOGISTIC_H
#define LW_LINALG_LOGISTIC_H

#include "base/job.h"
#include "data/matrix.h"

typedef struct {
    lw_matrix x;            /* float32, a sample a row; centred features converge sooner */
    const int64_t *classes; /* of each row, from 0 */
    int64_t class_count;
    bool intercept; /* which is not penalised */

    /* Minimises the summed cross-entropy plus penalty / 2 |w|^2: scikit-learn's C is 1 / penalty.
     */
    double penalty;
    double tolerance; /* stops once five steps gain less than this share of the objective */
    int steps;        /* at most */

    /* With `folds` above 1, model f leaves out the rows whose `fold` is f. */
    int folds;
    const int64_t *fold;
    lw_job *job; /* is only asked whether to stop; may be NULL */
} lw_logistic;

/* Zeroed float32 weights: a row for each class of each model, holding a weight for each feature and
 * then the intercept. */
lw_matrix lw_logistic_weights(const lw_logistic *problem, lw_pool *pool);

/* Improves `weights`, so a fit at another penalty is a good start. Unless `predicted` is NULL, it
 * gets each row's most likely class, by the model that left the row out if there are folds. */
lw_status lw_logistic_fit(const lw_logistic *problem, lw_matrix weights, int64_t *predicted,
                          lw_error *err);

#endif
