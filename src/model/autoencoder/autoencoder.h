/* A stack of autoencoders, and the flow graphs that train and use it. */
#ifndef LW_MODEL_AUTOENCODER_AUTOENCODER_H
#define LW_MODEL_AUTOENCODER_AUTOENCODER_H

#include "graph/graph.h"
#include "model/kind.h"

/* An encoder and the decoder that undoes it. Tied, the decoder has no weights of its own. */
typedef struct {
    lw_matrix weights, bias, decoder_weights, decoder_bias;
} lw_coder;

/* The layers from `first` to before `end`. They rebuild what the fixed ones below give them. */
typedef struct {
    int first, end;
} lw_coder_span;

/* A node that the graph lacks is LW_NO_NODE. */
typedef struct {
    lw_graph *graph;
    lw_node input, mask, noise, reconstruction, objective;
    lw_node units[LW_LIST_LIMIT];
} lw_coder_graph;

typedef struct {
    lw_list hidden;
    int activation, loss, stacking;
    bool tied;
    double mask, noise, sparsity, sparsity_weight, penalty;
    lw_optimizer optimizer;

    lw_coder coders[LW_LIST_LIMIT];
    lw_coder_graph *stages; /* in training */
} lw_autoencoder;

enum { LW_CODER_SQUARED, LW_CODER_CROSS_ENTROPY };

typedef enum {
    LW_CODER_ENCODES,
    LW_CODER_REBUILDS,
    LW_CODER_VALIDATES, /* by the objective of training */
    LW_CODER_LEARNS,
} lw_coder_task;

/* Makes a graph in `pool`, over the model's own tensors, that is yet to be planned. */
lw_status lw_coder_graph_build(const lw_model *model, lw_coder_span span, lw_coder_task task,
                               lw_pool *pool, lw_coder_graph *nodes, lw_error *err);

/* Lets the graph read these rows in place, and draws any corruption. */
void lw_coder_set_inputs(const lw_autoencoder *own, const lw_coder_graph *nodes, lw_matrix inputs,
                         lw_random random);

/* For each sample, the summed Kullback-Leibler divergence of the units' means over the batch from
 * `target`. The units lie between 0 and 1. */
lw_node lw_graph_sparsity(lw_graph *graph, lw_node units, double target);

#endif
