/* The smallest use of the flow graph: one unit learns "or".
 *
 *     cc neuron.c $(pkg-config --cflags --libs layerwise) -o neuron */
#include <layerwise.h>
#include <stdio.h>

int main(void) {
    lw_graph *graph;
    if (lw_graph_create(NULL, &graph, NULL) != LW_OK) return 1;
    lw_node weights = lw_graph_parameter(graph, 2, 1, 0.1),
            bias = lw_graph_parameter(graph, 1, 1, 0);
    lw_node x = lw_graph_input(graph, 2), target = lw_graph_input(graph, 1);
    lw_node field = lw_graph_dense(graph, x, weights, bias, LW_ACTIVATION_LINEAR);
    lw_node loss = lw_graph_loss(graph, field, target, LW_LOSS_LOGISTIC);
    if (lw_graph_plan(graph, 4, loss, NULL) != LW_OK) return 1;

    int64_t x_stride, target_stride;
    float *inputs = lw_graph_values(graph, x, &x_stride);
    float *targets = lw_graph_values(graph, target, &target_stride);
    for (int row = 0; row < 4; row++) {
        inputs[row * x_stride] = row & 1;
        inputs[row * x_stride + 1] = row >> 1;
        targets[row * target_stride] = row > 0;
    }
    for (int step = 0; step < 500; step++) lw_graph_step(graph, 0.1);
    double left = lw_graph_forward(graph);
    printf("loss %.3f\n", left);
    lw_graph_free(graph);
    return left < 0.2 ? 0 : 1;
}
