/* Choosing how inputs and targets are scaled, and holding later inputs against that. */
#ifndef LW_MODEL_SCALING_H
#define LW_MODEL_SCALING_H

#include "model/feed.h"

typedef struct {
    double *means, *variances, *least, *most; /* of each feature */
    double low, high;                         /* of all */
    bool whole;                               /* every value is a whole number */
} lw_survey;

/* Of the first `rows`, scaled or in the user's units. */
lw_status lw_survey_take(const lw_feed *feed, bool scaled, int64_t rows, lw_pool *pool,
                         lw_survey *survey, lw_error *err);

/* Fills a built model's scaling from its training data, or from `init` if that is not NULL. */
lw_status lw_scaling_fit(lw_feed *feed, lw_model *model, const lw_model *init, lw_error *err);

/* With `shared`, all targets get the root mean square of their deviations. */
void lw_scaling_fit_targets(const lw_labels *labels, bool shared, lw_model *model);

/* Refuses, adapts or remarks on inputs whose range is unlike that of the training data. */
lw_status lw_scaling_check(lw_feed *feed, lw_error *err);

/* The last part of lw_feed_scale. */
void lw_scaling_binarize(const lw_model *model, const int64_t *rows, int64_t first, uint64_t draw,
                         lw_matrix features);

#endif
