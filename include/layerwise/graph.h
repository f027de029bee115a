/* A flow graph with reverse-mode differentiation, in float32 (docs/networks.md).
 *
 * Add parameters, inputs and operations; plan once; then fill the inputs and step, which allocates
 * nothing. A node has one row for each sample. A parameter may be used any number of times, which
 * is all that recurrent nets, recursive nets and chain CRFs need.
 *
 * A function that cannot make its node returns LW_NO_NODE, as do all later ones, and lw_graph_plan
 * reports the first failure. One thread at a time may use a graph. */
#ifndef LAYERWISE_GRAPH_H
#define LAYERWISE_GRAPH_H

#include <layerwise/options.h>

typedef struct lw_graph lw_graph;
typedef int32_t lw_node;

#define LW_NO_NODE (-1)

typedef enum {
    LW_ACTIVATION_LINEAR = 0,
    LW_ACTIVATION_SIGMOID = 1,
    LW_ACTIVATION_TANH = 2,
    LW_ACTIVATION_RELU = 3,
    LW_ACTIVATION_SOFTSIGN = 4,  /* x / (1 + |x|) */
    LW_ACTIVATION_WIDE_TANH = 5, /* 1.5 tanh(x / 1.5) */
} lw_activation;

typedef enum {
    LW_REDUCE_MAX = 0,
    LW_REDUCE_MEAN = 1,
    LW_REDUCE_SUM = 2,
    LW_REDUCE_LOG_SUM_EXP = 3,
} lw_reduction;

typedef enum {
    LW_LOSS_SOFTMAX = 0,  /* cross-entropy of softmax(x) */
    LW_LOSS_LOGISTIC = 1, /* cross-entropy of sigmoid(x), summed over the columns */
    LW_LOSS_SQUARED = 2,  /* half the squared distance */
} lw_loss;

/* Makes an empty `*graph`. The options are "optimizer", "momentum", "weight-decay", "clip",
 * "seed" and "threads". */
LW_API lw_status lw_graph_create(const lw_options *options, lw_graph **graph, lw_error *err);

/* Frees the graph, and with it the values and gradients of all its nodes. */
LW_API void lw_graph_free(lw_graph *graph);

/* A learned matrix of `rows` × `columns`, which starts as normal numbers of this `deviation`.
 * Parameters come before all other nodes. */
LW_API lw_node lw_graph_parameter(lw_graph *graph, int64_t rows, int64_t columns, double deviation);

/* Drops all nodes but the parameters, so that the next sample can have another structure. */
LW_API void lw_graph_reset(lw_graph *graph);

/* A node of `width` numbers for each sample, which the caller writes through lw_graph_values. */
LW_API lw_node lw_graph_input(lw_graph *graph, int64_t width);

/* An input of `height` × `width` × `channels` numbers for each sample, stored pixel by pixel
 * with the channels innermost. */
LW_API lw_node lw_graph_image(lw_graph *graph, int64_t height, int64_t width, int64_t channels);

/* activation(x weights + bias), and the same with the transpose of `weights`. For an `x` of
 * width d and a result of width k, `weights` is a parameter of d × k (k × d for the second), and
 * `bias` one of 1 × k or LW_NO_NODE. */
LW_API lw_node lw_graph_dense(lw_graph *graph, lw_node x, lw_node weights, lw_node bias,
                              lw_activation activation);
LW_API lw_node lw_graph_dense_transposed(lw_graph *graph, lw_node x, lw_node weights, lw_node bias,
                                         lw_activation activation);

/* Over every place where a window of `height` × `width` fits. `weights` has a row for each of the
 * window's values, in the order of an image, and a column for each map. */
LW_API lw_node lw_graph_convolution(lw_graph *graph, lw_node image, lw_node weights, lw_node bias,
                                    int64_t height, int64_t width, lw_activation activation);

/* Adds so many rows of zeros above and below, and columns left and right. */
LW_API lw_node lw_graph_pad(lw_graph *graph, lw_node image, int64_t rows, int64_t columns);

/* LW_REDUCE_MAX or LW_REDUCE_MEAN over windows side by side; a remainder is left out. */
LW_API lw_node lw_graph_pool(lw_graph *graph, lw_node image, int64_t height, int64_t width,
                             lw_reduction reduction);

/* Applies `activation` to each element of `x`. */
LW_API lw_node lw_graph_activate(lw_graph *graph, lw_node x, lw_activation activation);

/* exp(x) over its sum, within each row. */
LW_API lw_node lw_graph_softmax(lw_graph *graph, lw_node x);

/* factor x + shift. */
LW_API lw_node lw_graph_affine(lw_graph *graph, lw_node x, double factor, double shift);

/* Element by element. A parameter of one row serves every sample, and the narrower operand is
 * repeated to fill the wider. */
LW_API lw_node lw_graph_add(lw_graph *graph, lw_node a, lw_node b);
LW_API lw_node lw_graph_subtract(lw_graph *graph, lw_node a, lw_node b);
LW_API lw_node lw_graph_multiply(lw_graph *graph, lw_node a, lw_node b);

/* Cuts each row into `width` runs of equal length, and reduces each to one number. */
LW_API lw_node lw_graph_reduce(lw_graph *graph, lw_node x, int64_t width, lw_reduction reduction);

/* The `width` columns of `x` from `first` on, counted from 0. */
LW_API lw_node lw_graph_slice(lw_graph *graph, lw_node x, int64_t first, int64_t width);

/* The columns of `left`, followed by those of `right`. */
LW_API lw_node lw_graph_join(lw_graph *graph, lw_node left, lw_node right);

/* One number for each sample: the `loss` between `x` and `target`, which is an input. */
LW_API lw_node lw_graph_loss(lw_graph *graph, lw_node x, lw_node target, lw_loss loss);

/* Allocates for `rows` samples. What is minimised is the mean over the samples of `objective`, a
 * node of width 1; with LW_NO_NODE the graph only runs forward.
 * Fails with the first failure to make a node, or with LW_ERR_ARGUMENT if the graph is planned
 * already, `rows` is under 1 or the objective is no operation of width 1. */
LW_API lw_status lw_graph_plan(lw_graph *graph, int64_t rows, lw_node objective, lw_error *err);

/* A node's values, which the graph owns, with `*stride` floats from one row to the next; write
 * only within the rows. NULL for a node that has none yet. */
LW_API float *lw_graph_values(lw_graph *graph, lw_node node, int64_t *stride);

/* Likewise a parameter's gradient, after lw_graph_differentiate. */
LW_API const float *lw_graph_gradient(lw_graph *graph, lw_node parameter, int64_t *stride);

/* Each computes all nodes and returns the objective, or NaN if none is planned. The second also
 * finds the gradients, and the third updates the parameters instead. */
LW_API double lw_graph_forward(lw_graph *graph);
LW_API double lw_graph_differentiate(lw_graph *graph);
LW_API double lw_graph_step(lw_graph *graph, double rate);

#endif
