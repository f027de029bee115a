/* The sparse autoencoder's penalty, as an operation of the flow graph. */
#include <math.h>

#include "model/autoencoder/autoencoder.h"

/* Keeps the logarithms finite for a unit that is stuck at 0 or 1. */
static const float MARGIN = 1e-6F;

static void plan(lw_graph *graph, lw_vertex *vertex) {
    vertex->scratch[0] = lw_matrix_new(graph->pool, LW_FLOAT32, 1, vertex->in[0]->values.columns);
}

/* Leaves the derivatives by the means in the scratch. */
static void forward(lw_graph *graph, lw_vertex *vertex) {
    lw_matrix units = vertex->in[0]->values;
    float *sums = vertex->scratch[0].data, target = vertex->factor, divergence = 0;
    lw_matrix_clear(vertex->scratch[0]);
    graph->loops->sum_rows(units.data, graph->rows, units.stride, units.stride, sums);
    for (int64_t j = 0; j < units.columns; j++) {
        float mean = fminf(fmaxf(sums[j] / (float)graph->rows, MARGIN), 1 - MARGIN);
        divergence += target * logf(target / mean) + (1 - target) * logf((1 - target) / (1 - mean));
        sums[j] = (1 - target) / (1 - mean) - target / mean;
    }
    for (int64_t i = 0; i < graph->rows; i++) *lw_row(vertex->values, i) = divergence;
}

static void backward(lw_graph *graph, lw_vertex *vertex) {
    if (!vertex->in[0]->learns) return;
    lw_matrix sink = lw_vertex_sink(vertex->in[0]);
    float weight = 0;
    for (int64_t i = 0; i < graph->rows; i++) weight += *lw_row(vertex->gradient, i);
    for (int64_t i = 0; i < graph->rows; i++)
        graph->loops->accumulate(weight / (float)graph->rows, vertex->scratch[0].data, sink.stride,
                                 lw_row(sink, i));
}

lw_node lw_graph_sparsity(lw_graph *graph, lw_node units, double target) {
    static const lw_operation operation = {forward, backward, plan};
    lw_vertex *vertex = lw_graph_append_rows(graph, &operation, 1, units, LW_NO_NODE);
    if (vertex) vertex->factor = (float)target;
    return lw_graph_shape(graph, vertex, lw_flat(1));
}
