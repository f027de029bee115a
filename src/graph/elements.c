/* Operations element by element, and those that only move columns. */
#include <string.h>

#include "graph/graph.h"

lw_vertex *lw_graph_append_rows(lw_graph *graph, const lw_operation *operation, int needed,
                                lw_node a, lw_node b) {
    lw_vertex *vertex = lw_graph_append(graph, operation, needed, a, b, LW_NO_NODE);
    for (int i = 0; vertex && i < needed; i++) {
        if (!vertex->in[i]->parameter || vertex->in[i]->values.rows == 1) continue;
        lw_graph_refuse(graph, "a parameter of several rows can only be a layer's weights");
        return NULL;
    }
    return vertex;
}

static void map_forward(lw_graph *graph, lw_vertex *vertex) {
    float factor = vertex->factor, shift = vertex->shift;
    int64_t width = vertex->values.columns;
    for (int64_t i = 0; i < graph->rows; i++) {
        const float *x = lw_row(vertex->in[0]->values, i);
        float *y = lw_row(vertex->values, i);
#pragma omp simd
        for (int64_t j = 0; j < width; j++) y[j] = factor * x[j] + shift;
        graph->loops->activate(vertex->activation, y, width);
    }
}

static void map_backward(lw_graph *graph, lw_vertex *vertex) {
    lw_matrix sink = lw_vertex_sink(vertex->in[0]), gradient = vertex->gradient;
    graph->loops->slope(vertex->activation, vertex->values.data, gradient.data,
                        graph->rows * gradient.stride);
    for (int64_t i = 0; i < graph->rows; i++)
        graph->loops->accumulate(vertex->factor, lw_row(gradient, i), sink.columns,
                                 lw_row(sink, i));
}

static lw_node map(lw_graph *graph, lw_node x, double factor, double shift,
                   lw_activation activation) {
    static const lw_operation operation = {map_forward, map_backward};
    lw_vertex *vertex = lw_graph_append_rows(graph, &operation, 1, x, LW_NO_NODE);
    if (!vertex) return LW_NO_NODE;
    vertex->factor = (float)factor;
    vertex->shift = (float)shift;
    vertex->activation = activation;
    return lw_graph_shape(graph, vertex, vertex->in[0]->picture);
}

lw_node lw_graph_activate(lw_graph *graph, lw_node x, lw_activation activation) {
    return map(graph, x, 1, 0, activation);
}

lw_node lw_graph_affine(lw_graph *graph, lw_node x, double factor, double shift) {
    return map(graph, x, factor, shift, LW_ACTIVATION_LINEAR);
}

/* The run of `m` that meets the result's columns from `first` on. */
static float *run_at(lw_matrix m, int64_t row, int64_t first) {
    return lw_row(m, row) + (first < m.columns ? first : 0);
}

/* `factor` is the second operand's in a sum, and 0 for a product. */
static void pair_forward(lw_graph *graph, lw_vertex *vertex) {
    int64_t run = vertex->sizes[0];
    float factor = vertex->factor;
    for (int64_t i = 0; i < graph->rows; i++) {
        for (int64_t first = 0; first < vertex->values.columns; first += run) {
            const float *a = run_at(vertex->in[0]->values, i, first);
            const float *b = run_at(vertex->in[1]->values, i, first);
            float *y = lw_row(vertex->values, i) + first;
            if (factor == 0) {
#pragma omp simd
                for (int64_t j = 0; j < run; j++) y[j] = a[j] * b[j];
            } else {
#pragma omp simd
                for (int64_t j = 0; j < run; j++) y[j] = a[j] + factor * b[j];
            }
        }
    }
}

static void pair_backward_to(lw_graph *graph, lw_vertex *vertex, int side) {
    lw_matrix sink = lw_vertex_sink(vertex->in[side]);
    int64_t run = vertex->sizes[0];
    for (int64_t i = 0; i < graph->rows; i++) {
        for (int64_t first = 0; first < vertex->values.columns; first += run) {
            const float *gradient = lw_row(vertex->gradient, i) + first;
            const float *other = run_at(vertex->in[!side]->values, i, first);
            float *to = run_at(sink, i, first);
            if (vertex->factor != 0) {
                graph->loops->accumulate(side ? vertex->factor : 1, gradient, run, to);
                continue;
            }
#pragma omp simd
            for (int64_t j = 0; j < run; j++) to[j] += gradient[j] * other[j];
        }
    }
}

static void pair_backward(lw_graph *graph, lw_vertex *vertex) {
    for (int side = 0; side < 2; side++)
        if (vertex->in[side]->learns) pair_backward_to(graph, vertex, side);
}

static lw_node pair(lw_graph *graph, lw_node a, lw_node b, float factor) {
    static const lw_operation operation = {pair_forward, pair_backward};
    lw_vertex *vertex = lw_graph_append_rows(graph, &operation, 2, a, b);
    if (!vertex) return LW_NO_NODE;
    int wider = vertex->in[1]->values.columns > vertex->in[0]->values.columns;
    int64_t wide = vertex->in[wider]->values.columns, narrow = vertex->in[!wider]->values.columns;
    if (wide % narrow != 0)
        return lw_graph_refuse(graph, "a width of %lld cannot be repeated to fill one of %lld",
                               (long long)narrow, (long long)wide);
    vertex->factor = factor;
    vertex->sizes[0] = narrow;
    return lw_graph_shape(graph, vertex, vertex->in[wider]->picture);
}

lw_node lw_graph_add(lw_graph *graph, lw_node a, lw_node b) {
    return pair(graph, a, b, 1);
}

lw_node lw_graph_subtract(lw_graph *graph, lw_node a, lw_node b) {
    return pair(graph, a, b, -1);
}

lw_node lw_graph_multiply(lw_graph *graph, lw_node a, lw_node b) {
    return pair(graph, a, b, 0);
}

static void slice_forward(lw_graph *graph, lw_vertex *vertex) {
    for (int64_t i = 0; i < graph->rows; i++)
        memcpy(lw_row(vertex->values, i), lw_row(vertex->in[0]->values, i) + vertex->sizes[0],
               vertex->values.columns * sizeof(float));
}

static void slice_backward(lw_graph *graph, lw_vertex *vertex) {
    lw_matrix sink = lw_vertex_sink(vertex->in[0]);
    for (int64_t i = 0; i < graph->rows; i++)
        graph->loops->accumulate(1, lw_row(vertex->gradient, i), vertex->values.columns,
                                 lw_row(sink, i) + vertex->sizes[0]);
}

lw_node lw_graph_slice(lw_graph *graph, lw_node x, int64_t first, int64_t width) {
    static const lw_operation operation = {slice_forward, slice_backward};
    lw_vertex *vertex = lw_graph_append_rows(graph, &operation, 1, x, LW_NO_NODE);
    if (!vertex) return LW_NO_NODE;
    if (first < 0 || width > vertex->in[0]->values.columns - first)
        return lw_graph_refuse(graph, "the slice does not lie within its operand");
    vertex->sizes[0] = first;
    return lw_graph_shape(graph, vertex, lw_flat(width));
}

static void join_forward(lw_graph *graph, lw_vertex *vertex) {
    for (int side = 0; side < 2; side++) {
        lw_matrix from = vertex->in[side]->values;
        for (int64_t i = 0; i < graph->rows; i++)
            memcpy(lw_row(vertex->values, i) + vertex->sizes[side], lw_row(from, i),
                   from.columns * sizeof(float));
    }
}

static void join_backward(lw_graph *graph, lw_vertex *vertex) {
    for (int side = 0; side < 2; side++) {
        if (!vertex->in[side]->learns) continue;
        lw_matrix sink = lw_vertex_sink(vertex->in[side]);
        for (int64_t i = 0; i < graph->rows; i++)
            graph->loops->accumulate(1, lw_row(vertex->gradient, i) + vertex->sizes[side],
                                     sink.columns, lw_row(sink, i));
    }
}

lw_node lw_graph_join(lw_graph *graph, lw_node left, lw_node right) {
    static const lw_operation operation = {join_forward, join_backward};
    lw_vertex *vertex = lw_graph_append_rows(graph, &operation, 2, left, right);
    if (!vertex) return LW_NO_NODE;
    vertex->sizes[1] = vertex->in[0]->values.columns;
    return lw_graph_shape(graph, vertex, lw_flat(vertex->sizes[1] + vertex->in[1]->values.columns));
}
