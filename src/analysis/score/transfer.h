/* The score on a test set: the same regression, fitted to a subsample and asked of other rows. */
#ifndef LW_ANALYSIS_SCORE_TRANSFER_H
#define LW_ANALYSIS_SCORE_TRANSFER_H

#include "analysis/method.h"
#include "analysis/outcome.h"

typedef struct {
    lw_dataset data; /* with the layers of the training set, in their order */
    lw_targets targets;
    int64_t *columns;    /* for each column of those: the training subsample's, or -1 */
    double *constants;   /* likewise: what is predicted where that is -1 */
    lw_estimate *scores; /* of each layer */
    double chance;
    lw_pool pool;
} lw_test_set;

/* Checks the test layers and labels against the subsample's. `settings` has its task resolved. Free
 * the set also on failure. */
lw_status lw_test_set_open(const lw_layers *layers, const lw_array *labels,
                           const lw_dataset_settings *settings, const lw_subsample *training,
                           lw_score_metric metric, lw_test_set *test, lw_error *err);
void lw_test_set_free(lw_test_set *test);

/* Scores every layer, with the penalties of its outcome on the subsample. */
lw_status lw_test_set_score(lw_test_set *test, const lw_analysis_method *method,
                            const lw_subsample *training, const lw_outcomes *outcomes,
                            lw_error *err);

#endif
