/* Operations over a run of columns: reductions, the softmax and the losses. */
#include <math.h>

#include "graph/graph.h"
#include "simd/draws.h"

static int64_t largest_at(const float *x, int64_t count) {
    int64_t best = 0;
    for (int64_t j = 1; j < count; j++) best = x[j] > x[best] ? j : best;
    return best;
}

static float sum_of(const float *x, int64_t count) {
    float sum = 0;
    for (int64_t j = 0; j < count; j++) sum += x[j];
    return sum;
}

/* Also writes the softmax to `shares`. */
static float log_sum_exp(const float *x, int64_t count, float *shares) {
    float most = x[largest_at(x, count)], sum = 0;
    for (int64_t j = 0; j < count; j++) sum += shares[j] = x[j] == most ? 1 : expf(x[j] - most);
    for (int64_t j = 0; j < count; j++) shares[j] /= sum;
    return most + logf(sum);
}

/* The forward pass leaves each result's slopes here, and the backward pass only scales them. */
static void plan_slopes(lw_graph *graph, lw_vertex *vertex) {
    vertex->scratch[0] =
        lw_matrix_new(graph->pool, LW_FLOAT32, graph->rows, vertex->in[0]->values.columns);
}

static void pass_slopes(lw_graph *graph, lw_vertex *vertex) {
    lw_matrix sink = lw_vertex_sink(vertex->in[0]);
    int64_t run = sink.columns / vertex->values.columns;
    for (int64_t i = 0; i < graph->rows; i++)
        for (int64_t j = 0; j < vertex->values.columns; j++)
            graph->loops->accumulate(lw_row(vertex->gradient, i)[j],
                                     lw_row(vertex->scratch[0], i) + j * run, run,
                                     lw_row(sink, i) + j * run);
}

static float reduce_run(lw_reduction reduction, const float *x, int64_t count, float *slopes) {
    if (reduction == LW_REDUCE_LOG_SUM_EXP) return log_sum_exp(x, count, slopes);
    if (reduction == LW_REDUCE_MAX) {
        int64_t best = largest_at(x, count);
        for (int64_t j = 0; j < count; j++) slopes[j] = j == best;
        return x[best];
    }
    float weight = reduction == LW_REDUCE_MEAN ? 1 / (float)count : 1;
    for (int64_t j = 0; j < count; j++) slopes[j] = weight;
    return weight * sum_of(x, count);
}

static void reduce_forward(lw_graph *graph, lw_vertex *vertex) {
    int64_t run = vertex->in[0]->values.columns / vertex->values.columns;
    for (int64_t i = 0; i < graph->rows; i++)
        for (int64_t j = 0; j < vertex->values.columns; j++)
            lw_row(vertex->values, i)[j] =
                reduce_run(vertex->mode, lw_row(vertex->in[0]->values, i) + j * run, run,
                           lw_row(vertex->scratch[0], i) + j * run);
}

lw_node lw_graph_reduce(lw_graph *graph, lw_node x, int64_t width, lw_reduction reduction) {
    static const lw_operation operation = {reduce_forward, pass_slopes, plan_slopes};
    lw_vertex *vertex = lw_graph_append_rows(graph, &operation, 1, x, LW_NO_NODE);
    if (!vertex) return LW_NO_NODE;
    if (width < 1 || vertex->in[0]->values.columns % width != 0)
        return lw_graph_refuse(graph, "%lld columns cannot be cut into %lld equal runs",
                               (long long)vertex->in[0]->values.columns, (long long)width);
    vertex->mode = reduction;
    return lw_graph_shape(graph, vertex, lw_flat(width));
}

static void softmax_forward(lw_graph *graph, lw_vertex *vertex) {
    for (int64_t i = 0; i < graph->rows; i++)
        log_sum_exp(lw_row(vertex->in[0]->values, i), vertex->values.columns,
                    lw_row(vertex->values, i));
}

static void softmax_backward(lw_graph *graph, lw_vertex *vertex) {
    lw_matrix sink = lw_vertex_sink(vertex->in[0]);
    for (int64_t i = 0; i < graph->rows; i++) {
        const float *y = lw_row(vertex->values, i), *gradient = lw_row(vertex->gradient, i);
        float mean = 0, *to = lw_row(sink, i);
        for (int64_t j = 0; j < sink.columns; j++) mean += y[j] * gradient[j];
        for (int64_t j = 0; j < sink.columns; j++) to[j] += y[j] * (gradient[j] - mean);
    }
}

lw_node lw_graph_softmax(lw_graph *graph, lw_node x) {
    static const lw_operation operation = {softmax_forward, softmax_backward};
    lw_vertex *vertex = lw_graph_append_rows(graph, &operation, 1, x, LW_NO_NODE);
    return vertex ? lw_graph_shape(graph, vertex, vertex->in[0]->picture) : LW_NO_NODE;
}

static float softmax_loss(const float *x, const float *target, int64_t count, float *slopes) {
    float normaliser = log_sum_exp(x, count, slopes), mass = sum_of(target, count), loss = 0;
    for (int64_t j = 0; j < count; j++) {
        loss += target[j] * (normaliser - x[j]);
        slopes[j] = mass * slopes[j] - target[j];
    }
    return loss;
}

static float logistic_loss(const lw_draw_loops *draws, const float *x, const float *target,
                           int64_t count, float *slopes) {
    float agreement = 0;
    draws->sigmoid(x, count, slopes);
#pragma omp simd reduction(+ : agreement)
    for (int64_t j = 0; j < count; j++) {
        agreement += target[j] * x[j];
        slopes[j] -= target[j];
    }
    return (float)(draws->softplus_sum(x, count) - agreement);
}

static float squared_loss(const float *x, const float *target, int64_t count, float *slopes) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t j = 0; j < count; j++) {
        slopes[j] = x[j] - target[j];
        sum += slopes[j] * slopes[j];
    }
    return sum / 2;
}

static void loss_forward(lw_graph *graph, lw_vertex *vertex) {
    const lw_draw_loops *draws = vertex->mode == LW_LOSS_LOGISTIC ? lw_simd_draws() : NULL;
    int64_t count = vertex->in[0]->values.columns;
    for (int64_t i = 0; i < graph->rows; i++) {
        const float *x = lw_row(vertex->in[0]->values, i),
                    *target = lw_row(vertex->in[1]->values, i);
        float *slopes = lw_row(vertex->scratch[0], i);
        *lw_row(vertex->values, i) = draws ? logistic_loss(draws, x, target, count, slopes)
                                     : vertex->mode == LW_LOSS_SOFTMAX
                                         ? softmax_loss(x, target, count, slopes)
                                         : squared_loss(x, target, count, slopes);
    }
}

lw_node lw_graph_loss(lw_graph *graph, lw_node x, lw_node target, lw_loss loss) {
    static const lw_operation operation = {loss_forward, pass_slopes, plan_slopes};
    lw_vertex *vertex = lw_graph_append_rows(graph, &operation, 2, x, target);
    if (!vertex) return LW_NO_NODE;
    if (vertex->in[1]->learns || vertex->in[1]->values.columns != vertex->in[0]->values.columns)
        return lw_graph_refuse(graph, "the target must be an input as wide as the prediction");
    vertex->mode = loss;
    return lw_graph_shape(graph, vertex, lw_flat(1));
}
