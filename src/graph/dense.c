/* Dense layers, with bias, activation and update done while their operands are in the cache.
 *
 * Threads share the weights by rows, the same way in both passes, so that each core keeps its own
 * stretch of memory. Split by columns, the cores' prefetchers would take each other's lines. */
#include <string.h>

#include "graph/graph.h"

enum { X, WEIGHTS, BIAS };
enum { TURNED, TURNED_PRODUCT, PARTIAL }; /* the scratch */
enum { PLAIN, TRANSPOSED };
enum { SMALL_WEIGHTS = 6144, MANY_ROWS = 12, DEEPEST = 128 };
enum { MOST_PARTS = 8, PART_WEIGHTS = 32768, PART_ROWS = 64 };

static double cost(const lw_graph *graph, lw_matrix weights) {
    return 2.0 * (double)graph->rows * (double)weights.rows * (double)weights.columns;
}

static int64_t whole_vectors(const lw_graph *graph, int64_t count) {
    return lw_round_up(count, graph->loops->lanes);
}

/* The runs of the weights' rows whose products are summed apart. They follow from the shapes alone,
 * so the result is the same on any number of threads. A large batch is shared by samples instead.
 */
static int64_t count_parts(const lw_graph *graph, lw_matrix weights) {
    int64_t most = LW_MIN(weights.rows * weights.columns / PART_WEIGHTS, weights.rows / PART_ROWS);
    int64_t parts = 1;
    while (graph->rows <= DEEPEST && 2 * parts <= LW_MIN(most, MOST_PARTS)) parts *= 2;
    return parts;
}

static void multiply_block(const lw_graph *graph, lw_matrix left, lw_matrix weights,
                           const float *bias, bool add, lw_matrix out) {
    lw_flow_product product = {left.rows,
                               whole_vectors(graph, weights.columns),
                               weights.rows,
                               1,
                               .a = left.data,
                               .a_row = left.stride,
                               .a_step = 1,
                               .b = weights.data,
                               .b_step = weights.stride,
                               .c = out.data,
                               .c_row = out.stride,
                               .bias = bias,
                               .add = add};
    bool large = weights.rows * weights.stride > SMALL_WEIGHTS && left.rows >= MANY_ROWS;
    (large ? graph->loops->long_product : graph->loops->product)(&product);
}

static lw_matrix partial_sum(const lw_graph *graph, const lw_vertex *vertex, int64_t part) {
    return lw_matrix_rows(vertex->scratch[PARTIAL], (part - 1) * graph->rows, graph->rows);
}

/* A plain layer multiplies by its weights going up, and a transposed one coming down. */
static lw_matrix product_of(const lw_vertex *vertex) {
    return vertex->mode == PLAIN ? vertex->values : vertex->in[X]->gradient;
}

static void multiply_share(lw_share share) {
    const lw_vertex *vertex = share.vertex;
    bool plain = vertex->mode == PLAIN;
    lw_matrix left = plain ? vertex->in[X]->values : vertex->gradient, out = product_of(vertex);
    lw_matrix weights = vertex->in[WEIGHTS]->values;
    const float *bias = plain && vertex->in[BIAS] ? vertex->in[BIAS]->values.data : NULL;
    int64_t parts = vertex->sizes[0], total = parts > 1 ? parts : share.graph->rows;
    int64_t first = lw_share_start(share, 0, total), end = lw_share_start(share, 1, total);
    if (parts == 1)
        multiply_block(share.graph, lw_matrix_rows(left, first, end - first), weights, bias, !plain,
                       lw_matrix_rows(out, first, end - first));
    for (int64_t part = first; parts > 1 && part < end; part++) {
        int64_t top = weights.rows * part / parts, count = weights.rows * (part + 1) / parts - top;
        multiply_block(share.graph, lw_matrix_columns(left, top, count),
                       lw_matrix_rows(weights, top, count), part ? NULL : bias, !part && !plain,
                       part ? partial_sum(share.graph, vertex, part) : out);
    }
}

static void multiply(lw_graph *graph, lw_vertex *vertex) {
    lw_matrix out = product_of(vertex);
    int64_t parts = vertex->sizes[0];
    lw_graph_share(graph, vertex, cost(graph, vertex->in[WEIGHTS]->values),
                   parts > 1 ? parts : graph->rows / (2 * MANY_ROWS), multiply_share);
    for (int64_t part = 1; part < parts; part++)
        graph->loops->accumulate(1, partial_sum(graph, vertex, part).data, graph->rows * out.stride,
                                 out.data);
}

static void turned_rows(lw_share share) {
    lw_vertex *vertex = share.vertex;
    lw_matrix weights = vertex->in[WEIGHTS]->values, turned = vertex->scratch[TURNED];
    lw_matrix result = vertex->scratch[TURNED_PRODUCT];
    int64_t first = lw_share_start(share, 0, weights.rows);
    lw_flow_product product = {lw_share_start(share, 1, weights.rows) - first,
                               lw_round_up(share.graph->rows, share.graph->loops->lanes),
                               weights.columns,
                               1,
                               .a = lw_matrix_row(weights, first),
                               .a_row = weights.stride,
                               .a_step = 1,
                               .b = turned.data,
                               .b_step = turned.stride,
                               .c = lw_matrix_row(result, first),
                               .c_row = result.stride};
    if (turned.rows * turned.stride > 4 * SMALL_WEIGHTS)
        share.graph->loops->long_product(&product);
    else
        share.graph->loops->product(&product);
}

/* out += factor left weights'. It is cheaper to transpose the batch twice than the weights once. */
static void multiply_turned(lw_graph *graph, lw_vertex *vertex, lw_matrix left, float factor,
                            lw_matrix out) {
    lw_matrix weights = vertex->in[WEIGHTS]->values, turned = vertex->scratch[TURNED];
    lw_matrix result = vertex->scratch[TURNED_PRODUCT];
    graph->loops->transpose(left.data, left.stride, graph->rows, left.columns, factor, false,
                            turned.data, turned.stride);
    lw_graph_share(graph, vertex, cost(graph, weights), weights.rows, turned_rows);
    graph->loops->transpose(result.data, result.stride, result.rows, graph->rows, 1, true, out.data,
                            out.stride);
}

static void forward(lw_graph *graph, lw_vertex *vertex) {
    lw_matrix out = vertex->values;
    if (vertex->mode == PLAIN) {
        multiply(graph, vertex);
    } else {
        lw_matrix_clear(out);
        for (int64_t i = 0; vertex->in[BIAS] && i < graph->rows; i++)
            memcpy(lw_row(out, i), vertex->in[BIAS]->values.data, out.columns * sizeof(float));
        multiply_turned(graph, vertex, vertex->in[X]->values, 1, out);
    }
    for (int64_t i = 0; i < graph->rows; i++)
        graph->loops->activate(vertex->activation, lw_row(out, i), out.columns);
}

/* The factor of the weights' gradient that runs along their rows. */
static lw_matrix right_factor(const lw_vertex *vertex) {
    return vertex->mode == PLAIN ? vertex->gradient : vertex->in[X]->values;
}

/* Adds the transposed left factor times `right` to the share's rows of `to`. */
static lw_flow_product outer_product(lw_share share, lw_matrix right, lw_matrix to) {
    const lw_vertex *vertex = share.vertex;
    lw_matrix left = vertex->mode == PLAIN ? vertex->in[X]->values : vertex->gradient;
    int64_t first = lw_share_start(share, 0, to.rows);
    return (lw_flow_product){lw_share_start(share, 1, to.rows) - first,
                             whole_vectors(share.graph, to.columns),
                             share.graph->rows,
                             1,
                             .a = (float *)left.data + first,
                             .a_row = 1,
                             .a_step = left.stride,
                             .b = right.data,
                             .b_step = right.stride,
                             .c = lw_matrix_row(to, first),
                             .c_row = to.stride,
                             .add = true};
}

static void sum_gradient(lw_share share) {
    const lw_flow_loops *loops = share.graph->loops;
    lw_flow_product product =
        outer_product(share, right_factor(share.vertex), share.vertex->in[WEIGHTS]->gradient);
    (product.depth > DEEPEST ? loops->long_product : loops->product)(&product);
}

static float *moment_at(lw_matrix moment, int64_t offset) {
    return moment.data ? (float *)moment.data + offset : NULL;
}

static void update_weights(lw_share share) {
    const lw_vertex *weights = share.vertex->in[WEIGHTS];
    lw_rule rule = lw_graph_rule(share.graph, weights);
    lw_flow_product product = outer_product(share, right_factor(share.vertex), weights->values);
    int64_t at = product.c - (float *)weights->values.data;
    share.graph->loops->learn(&rule, &product, moment_at(weights->moments[0], at),
                              moment_at(weights->moments[1], at));
}

static void learn_weights(lw_graph *graph, lw_vertex *vertex) {
    lw_vertex *weights = vertex->in[WEIGHTS];
    bool at_once = graph->updating && weights->uses <= 1 && graph->rows <= DEEPEST;
    if (!at_once) lw_vertex_sink(weights);
    lw_graph_share(graph, vertex, cost(graph, weights->values), weights->values.rows,
                   at_once ? update_weights : sum_gradient);
}

static void backward(lw_graph *graph, lw_vertex *vertex) {
    lw_vertex *x = vertex->in[X], *weights = vertex->in[WEIGHTS], *bias = vertex->in[BIAS];
    lw_matrix gradient = vertex->gradient;
    graph->loops->slope(vertex->activation, vertex->values.data, gradient.data,
                        graph->rows * gradient.stride);
    if (bias && bias->learns)
        graph->loops->sum_rows(gradient.data, graph->rows, gradient.stride, gradient.stride,
                               lw_vertex_sink(bias).data);
    if (x->learns) lw_vertex_sink(x);
    if (x->learns && vertex->mode == PLAIN)
        multiply_turned(graph, vertex, gradient, vertex->backward_factor, x->gradient);
    else if (x->learns)
        multiply(graph, vertex);
    if (weights->learns) learn_weights(graph, vertex);
}

static void plan(lw_graph *graph, lw_vertex *vertex) {
    lw_matrix weights = vertex->in[WEIGHTS]->values;
    if (vertex->mode == TRANSPOSED || (graph->objective && vertex->in[X]->learns)) {
        vertex->scratch[TURNED] =
            lw_matrix_new(graph->pool, LW_FLOAT32, weights.columns, graph->rows);
        vertex->scratch[TURNED_PRODUCT] =
            lw_matrix_new(graph->pool, LW_FLOAT32, weights.rows, graph->rows);
    }
    vertex->sizes[0] = count_parts(graph, weights);
    if (vertex->sizes[0] > 1)
        vertex->scratch[PARTIAL] = lw_matrix_new(
            graph->pool, LW_FLOAT32, (vertex->sizes[0] - 1) * graph->rows, weights.columns);
}

static lw_node dense(lw_graph *graph, lw_node x, lw_node weights, lw_node bias,
                     lw_activation activation, int mode) {
    static const lw_operation operation = {forward, backward, plan};
    lw_vertex *vertex = lw_graph_append(graph, &operation, 2, x, weights, bias);
    if (!vertex) return LW_NO_NODE;
    lw_matrix shape = vertex->in[WEIGHTS]->values;
    int64_t inputs = mode == PLAIN ? shape.rows : shape.columns;
    int64_t outputs = mode == PLAIN ? shape.columns : shape.rows;
    if (!lw_graph_accept_layer(graph, vertex, vertex->in[X]->values.columns == inputs, outputs))
        return LW_NO_NODE;
    vertex->mode = mode;
    vertex->activation = activation;
    return lw_graph_shape(graph, vertex, lw_flat(outputs));
}

bool lw_graph_accept_layer(lw_graph *graph, lw_vertex *vertex, bool fits, int64_t outputs) {
    const lw_vertex *bias = vertex->in[BIAS];
    if (vertex->in[X]->parameter || !vertex->in[WEIGHTS]->parameter)
        lw_graph_refuse(graph, "the weights must be a parameter, and the input must not");
    else if (!fits)
        lw_graph_refuse(graph, "weights of %lld × %lld do not fit the input",
                        (long long)vertex->in[WEIGHTS]->values.rows,
                        (long long)vertex->in[WEIGHTS]->values.columns);
    else if (bias &&
             (!bias->parameter || bias->values.rows != 1 || bias->values.columns != outputs))
        lw_graph_refuse(graph, "the bias must be a parameter of 1 × %lld", (long long)outputs);
    vertex->in[WEIGHTS]->decays = true;
    return graph->failure.status == LW_OK;
}

lw_node lw_graph_dense(lw_graph *graph, lw_node x, lw_node weights, lw_node bias,
                       lw_activation activation) {
    return dense(graph, x, weights, bias, activation, PLAIN);
}

lw_node lw_graph_dense_transposed(lw_graph *graph, lw_node x, lw_node weights, lw_node bias,
                                  lw_activation activation) {
    return dense(graph, x, weights, bias, activation, TRANSPOSED);
}
