/* The mean, spread and range of each feature of a loader. */
#ifndef LW_MODEL_INPUT_SURVEY_H
#define LW_MODEL_INPUT_SURVEY_H

#include "model/input/loader.h"

typedef struct {
    double *means, *variances, *least, *most; /* of each feature */
    double low, high;                         /* of all */
    bool whole;                               /* every value is a whole number */
} lw_survey;

/* Of the first `rows`, scaled or in the user's units. */
lw_status lw_survey_take(const lw_loader *loader, bool scaled, int64_t rows, lw_pool *pool,
                         lw_survey *survey, lw_error *err);

#endif
