/* The four DBMs of figures 4.18 and 4.19, measured as they learn. */
#ifndef LW_EXPERIMENTS_BOLTZMANN_CENTRING_H
#define LW_EXPERIMENTS_BOLTZMANN_CENTRING_H

#include "experiments/boltzmann/zoo.h"

typedef struct {
    double early, last;
} lw_progress_made;

/* Draws "auc" or "log_likelihood" against the epochs; `made` is by [local][centred]. */
lw_status lw_centring_show(lw_lab *lab, const char *key, const char *label,
                           lw_progress_made made[2][2], lw_error *err);

/* The analysis of a model's top layer alone, by mean field, on 1000 test images. */
lw_status lw_centring_analyze_top(lw_lab *lab, const lw_corpus *corpus, const lw_model *model,
                                  const lw_array **top, const json_t **figures, lw_error *err);

#endif
