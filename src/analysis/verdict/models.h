/* Layers of several models, named MODEL/LAYER, and the baselines among them. */
#ifndef LW_ANALYSIS_VERDICT_MODELS_H
#define LW_ANALYSIS_VERDICT_MODELS_H

#include "data/layers.h"
#include "data/partition.h"

/* Makes `*named`, with the same arrays and notes. If they come from several archives or folders, of
 * two layers or more each, each of those is a model and gives its name. Free it also on failure. */
lw_status lw_models_name(const lw_layers *layers, lw_layers **named, lw_error *err);

/* The length of what comes before the last slash; 0 without one. */
int lw_model_name_length(const char *layer);

/* The end of a name such as eeg.12, from its dot; without an index, the empty end. */
const char *lw_slice_index(const char *layer);

/* The layers by model. Fails only through the pool. */
lw_partition lw_models_of(const lw_layers *layers, lw_pool *pool);

/* Writes each layer's baseline, or -1. `name` is a layer, which serves all others, or a model,
 * whose layers serve those of the same names in the other models. Failing that, MODEL/NAME
 * serves MODEL, and NAME.INDEX serves the other arrays' layers of that index. */
lw_status lw_baselines_find(const lw_layers *layers, const char *name, int64_t *baselines,
                            lw_error *err);

#endif
