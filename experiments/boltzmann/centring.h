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

/* The analysis of one layer, whose rows are those of the test images, on the first 1000. */
lw_status lw_centring_analyze(lw_lab *lab, const lw_corpus *corpus, const lw_array *layer,
                              const json_t **figures, lw_error *err);

/* The same of a model's top layer, by mean field. */
lw_status lw_centring_analyze_top(lw_lab *lab, const lw_corpus *corpus, const lw_model *model,
                                  const lw_array **top, const json_t **figures, lw_error *err);

#endif
