/* The thesis's kernel analysis within a replicate: a profile of noise and dimension by layer. */
#ifndef LW_EXPERIMENTS_PROFILE_H
#define LW_EXPERIMENTS_PROFILE_H

#include "experiments/replicate.h"

enum { LW_MOST_PROFILED = 20 };

/* Each array has an entry for each of `count` layers, and lasts as long as the replicate. */
typedef struct {
    int count;
    const char *names[LW_MOST_PROFILED];
    double features[LW_MOST_PROFILED], noise[LW_MOST_PROFILED], components[LW_MOST_PROFILED],
        dimension[LW_MOST_PROFILED], auc[LW_MOST_PROFILED], estimated_error[LW_MOST_PROFILED];
    double logistic_error[LW_MOST_PROFILED]; /* at d = rank, with the word measures=logistic */
    int64_t rank;
    const double *curves[LW_MOST_PROFILED]; /* e(0) to e(rank) */
} lw_layer_profile;

/* Analyses by the thesis's conventions, plain distances and independent rows, and with further
 * options as words. It draws five subsamples under --full, and otherwise one for each seed. */
lw_status lw_rep_analyze(lw_replicate *rep, const lw_layers *layers, const lw_array *labels,
                         lw_layer_profile *profile, lw_error *err, const char *words, ...)
    LW_PRINTF(6, 7);

/* One line for each layer: e(d) against d, up to `rank`. */
void lw_rep_curves(lw_replicate *rep, const lw_layer_profile *profile, int64_t rank,
                   const char *title);

/* One figure for the input and each hidden layer. */
typedef struct {
    int count;
    double values[LW_MOST_PROFILED];
} lw_by_layer;

/* Each layer's e(d); and the least d at which it reaches `error`, or the rank if it never does. */
lw_by_layer lw_profile_errors(const lw_layer_profile *profile, int64_t d);
lw_by_layer lw_profile_dimensions(const lw_layer_profile *profile, double error);

/* Each layer's similarity s(d) to the first (equation 2.4). */
lw_status lw_rep_similarity(lw_replicate *rep, const lw_layers *layers, int64_t d,
                            lw_by_layer *similarity, lw_error *err);

static inline double lw_top_layer(lw_by_layer figures) {
    return figures.values[figures.count - 1];
}

extern const char *const lw_layer_names[5];

/* An empty figure with those layers along its x axis, and a line for it that is also recorded. */
lw_figure lw_layer_figure(const char *title, const char *y_label);
void lw_rep_add_layers(lw_replicate *rep, lw_figure *figure, const char *name, lw_by_layer figures);

#endif
