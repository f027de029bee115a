/* Whether the rows of the most uncertainty are the ones that go wrong (Montavon 2013, figure C.3).
 */
#ifndef LW_RELIABILITY_EVALUATION_H
#define LW_RELIABILITY_EVALUATION_H

#include "reliability/estimates.h"

enum { LW_KEPT_SHARES = 100 };

/* An error is the share of wrong classes, or the root of the mean squared error. */
typedef struct {
    double errors[LW_KEPT_SHARES]; /* on the surest 1%, 2%, ... of the rows */
    double auroc;                  /* of classes: the chance that a mistake ranks as less sure */
} lw_rejection_curve;

typedef struct {
    int64_t rows; /* that have both an estimate and a true label */
    double error;
    double coverage;    /* of targets: the share within two standard deviations */
    double coverage_90; /* and within the 90% interval */
    lw_rejection_curve by_uncertainty, by_p_value;
} lw_evaluation;

/* Judges `predictions` against `truth`, or the estimates themselves where that is NULL. Fails only
 * for lack of memory. */
lw_status lw_evaluate(const lw_local_task *task, const lw_estimates *estimates,
                      const lw_answers *truth, const lw_answers *predictions,
                      lw_evaluation *evaluation, lw_error *err);

#endif
