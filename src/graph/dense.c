/* Dense layers, with bias, activation and update done while their operands are in the cache.
 *
 * Threads share the weights by columns, the same way in both passes, so that each core keeps its
 * own part of them. */
#include <string.h>

#include "graph/graph.h"

enum { X, WEIGHTS, BIAS };
enum { TURNED, TURNED_PRODUCT, STRIPS }; /* the scratch */
enum { PLAIN, TRANSPOSED };
enum { STRIP_ROWS = 24, SMALL_WEIGHTS = 6144, MANY_ROWS = 12, DEEPEST = 128 };

typedef struct {
    int64_t first, count, whole; /* the last is `count` up to a whole vector */
} span;

static span column_span(lw_share share, int64_t columns) {
    int64_t lines = lw_round_up(columns, LW_PAD) / LW_PAD;
    int64_t first = lw_share_start(share, 0, lines) * LW_PAD;
    int64_t count = LW_MIN(columns, lw_share_start(share, 1, lines) * LW_PAD) - first;
    return (span){first, count, lw_round_up(count, share.graph->loops->lanes)};
}

static double cost(const lw_graph *graph, lw_matrix weights) {
    return 2.0 * (double)graph->rows * (double)weights.rows * (double)weights.columns;
}

static void share_columns(lw_graph *graph, lw_vertex *vertex, void (*work)(lw_share)) {
    lw_matrix weights = vertex->in[WEIGHTS]->values;
    lw_graph_share(graph, vertex, cost(graph, weights), weights.stride / LW_PAD, work);
}

/* out = left weights + bias, or out += left weights, for the share's columns. */
static span multiply(lw_share share, lw_matrix left, const float *bias, bool add, lw_matrix out) {
    lw_matrix weights = share.vertex->in[WEIGHTS]->values;
    span part = column_span(share, weights.columns);
    lw_flow_product product = {left.rows,
                               part.whole,
                               weights.rows,
                               1,
                               .a = left.data,
                               .a_row = left.stride,
                               .a_step = 1,
                               .b = (float *)weights.data + part.first,
                               .b_step = weights.stride,
                               .c = (float *)out.data + part.first,
                               .c_row = out.stride,
                               .bias = bias ? bias + part.first : NULL,
                               .add = add};
    bool large = weights.rows * weights.stride > SMALL_WEIGHTS && left.rows >= MANY_ROWS;
    if (large)
        share.graph->loops->long_product(&product);
    else
        share.graph->loops->product(&product);
    return part;
}

static void forward_columns(lw_share share) {
    lw_vertex *vertex = share.vertex;
    const float *bias = vertex->in[BIAS] ? vertex->in[BIAS]->values.data : NULL;
    span part = multiply(share, vertex->in[X]->values, bias, false, vertex->values);
    for (int64_t i = 0; i < share.graph->rows; i++)
        share.graph->loops->activate(vertex->activation, lw_row(vertex->values, i) + part.first,
                                     part.count);
}

static void pass_down_columns(lw_share share) {
    multiply(share, share.vertex->gradient, NULL, true, share.vertex->in[X]->gradient);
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
    if (vertex->mode == PLAIN) {
        share_columns(graph, vertex, forward_columns);
        return;
    }
    lw_matrix out = vertex->values;
    lw_matrix_clear(out);
    for (int64_t i = 0; vertex->in[BIAS] && i < graph->rows; i++)
        memcpy(lw_row(out, i), vertex->in[BIAS]->values.data, out.columns * sizeof(float));
    multiply_turned(graph, vertex, vertex->in[X]->values, 1, out);
    for (int64_t i = 0; i < graph->rows; i++)
        graph->loops->activate(vertex->activation, lw_row(out, i), out.columns);
}

/* The weights' gradient for a share's columns, with nowhere to go yet. */
static lw_flow_product outer_product(lw_share share, span part) {
    const lw_vertex *vertex = share.vertex;
    bool plain = vertex->mode == PLAIN;
    lw_matrix left = plain ? vertex->in[X]->values : vertex->gradient;
    lw_matrix right = plain ? vertex->gradient : vertex->in[X]->values;
    return (lw_flow_product){left.columns,          part.whole,
                             share.graph->rows,     1,
                             .a = left.data,        .a_row = 1,
                             .a_step = left.stride, .b = (float *)right.data + part.first,
                             .b_step = right.stride};
}

static void gradient_columns(lw_share share) {
    lw_matrix sink = share.vertex->in[WEIGHTS]->gradient;
    span part = column_span(share, sink.columns);
    lw_flow_product product = outer_product(share, part);
    product.c = (float *)sink.data + part.first;
    product.c_row = sink.stride;
    product.add = true;
    if (product.depth > DEEPEST)
        share.graph->loops->long_product(&product);
    else
        share.graph->loops->product(&product);
}

/* Plain descent is one product: the weights gain the inputs times the scaled gradient. */
static void descend(lw_share share, span part, lw_flow_product product, float rate) {
    lw_matrix weights = share.vertex->in[WEIGHTS]->values, scaled = share.vertex->scratch[STRIPS];
    for (int64_t i = 0; i < product.depth; i++) {
        float *to = (float *)lw_matrix_row(scaled, i) + part.first;
        memset(to, 0, part.whole * sizeof(float));
        share.graph->loops->accumulate(-rate, product.b + i * product.b_step, part.whole, to);
    }
    product.b = (float *)scaled.data + part.first;
    product.b_step = scaled.stride;
    product.c = (float *)weights.data + part.first;
    product.c_row = weights.stride;
    product.add = true;
    share.graph->loops->product(&product);
}

static float *moment_at(lw_matrix moment, int64_t offset) {
    return moment.data ? (float *)moment.data + offset : NULL;
}

/* The gradient is made a strip at a time, and never leaves the first cache. */
static void update_columns(lw_share share) {
    const lw_flow_loops *loops = share.graph->loops;
    const lw_vertex *weights = share.vertex->in[WEIGHTS];
    lw_rule rule = lw_graph_rule(share.graph, weights);
    span part = column_span(share, weights->values.columns);
    lw_flow_product product = outer_product(share, part);
    if (rule.method == LW_RULE_PLAIN && rule.keep == 1) {
        descend(share, part, product, rule.rate);
        return;
    }
    int64_t height = part.whole > 128 ? STRIP_ROWS / 4 : STRIP_ROWS;
    product.c = (float *)share.vertex->scratch[STRIPS].data + part.first * STRIP_ROWS;
    product.c_row = part.whole;
    for (int64_t row = 0; row < weights->values.rows; row += height, product.a += height) {
        product.rows = LW_MIN(height, weights->values.rows - row);
        loops->product(&product);
        for (int64_t i = 0; i < product.rows; i++) {
            int64_t at = (row + i) * weights->values.stride + part.first;
            loops->update(&rule, product.c + i * part.whole, part.whole,
                          (float *)weights->values.data + at, moment_at(weights->moments[0], at),
                          moment_at(weights->moments[1], at));
        }
    }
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
        share_columns(graph, vertex, pass_down_columns);
    if (!weights->learns) return;
    bool at_once = graph->updating && weights->uses == 1 && graph->rows <= DEEPEST;
    if (!at_once) lw_vertex_sink(weights);
    share_columns(graph, vertex, at_once ? update_columns : gradient_columns);
}

static void plan(lw_graph *graph, lw_vertex *vertex) {
    lw_matrix weights = vertex->in[WEIGHTS]->values;
    if (vertex->mode == TRANSPOSED || (graph->objective && vertex->in[X]->learns)) {
        vertex->scratch[TURNED] =
            lw_matrix_new(graph->pool, LW_FLOAT32, weights.columns, graph->rows);
        vertex->scratch[TURNED_PRODUCT] =
            lw_matrix_new(graph->pool, LW_FLOAT32, weights.rows, graph->rows);
    }
    if (graph->objective && vertex->in[WEIGHTS]->uses == 1)
        vertex->scratch[STRIPS] =
            lw_matrix_new(graph->pool, LW_FLOAT32, LW_MAX(STRIP_ROWS, LW_MIN(graph->rows, DEEPEST)),
                          weights.columns);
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
