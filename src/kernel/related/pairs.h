/* Distances of listed pairs of rows, for tests that need too few of them to fill a matrix. */
#ifndef LW_KERNEL_RELATED_PAIRS_H
#define LW_KERNEL_RELATED_PAIRS_H

#include "data/layers.h"
#include "data/partition.h"
#include "kernel/sample.h"

/* Some rows of some layers. */
typedef struct {
    const lw_layers *layers;
    lw_items rows;
    bool kernels; /* the layers are kernel matrices */
} lw_layer_rows;

/* Two positions among the rows. */
typedef struct {
    int64_t first, second;
    double distance;
} lw_pair;

/* Opens a layer, cut to at most `features` evenly spaced ones, as a sample with capped scaling.
 * Close it also on failure. */
typedef struct {
    lw_sample sample;
    lw_array *array;
    lw_cells cells;
} lw_open_sample;

lw_status lw_sample_open(const lw_layer_rows *of, int64_t layer, int64_t features,
                         lw_open_sample *open, lw_error *err);
void lw_sample_close(lw_open_sample *open);

/* Fills in the squared distance of each pair in such a sample. Fails on a missing value. */
lw_status lw_pairs_measure(const lw_layer_rows *of, int64_t layer, int64_t features, lw_pair *pairs,
                           int64_t count, lw_error *err);

#endif
