/* A recursive net: one layer, applied at every node of a tree, learns to evaluate formulas of
 * AND, OR and NAND. Each tree is its own graph, and all of them share the parameters.
 *
 *     cc recursive_net.c $(pkg-config --cflags --libs layerwise) -o recursive_net */
#include <stdio.h>
#include <stdlib.h>

#include <layerwise/graph.h>

enum { WIDTH = 12, OPERATORS = 3, MOST_LEAVES = 16, TRAINING_TREES = 6000, TEST_TREES = 500 };

typedef struct {
    lw_graph *graph;
    lw_node leaves[2], weights[OPERATORS], biases[OPERATORS], readout;
    uint64_t random;
} network;

static int below(network *net, int bound) {
    net->random = net->random * 6364136223846793005U + 1442695040888963407U;
    return (int)((net->random >> 33) % (uint64_t)bound);
}

/* Makes a random formula with so many leaves. Returns its node, and sets its truth. */
static lw_node grow(network *net, int leaves, int *truth) {
    if (leaves == 1) return net->leaves[*truth = below(net, 2)];
    int left_leaves = 1 + below(net, leaves - 1), gate = below(net, OPERATORS), a, b;
    lw_node left = grow(net, left_leaves, &a), right = grow(net, leaves - left_leaves, &b);
    *truth = gate == 0 ? a && b : gate == 1 ? a || b : !(a && b);
    return lw_graph_dense(net->graph, lw_graph_join(net->graph, left, right), net->weights[gate],
                          net->biases[gate], LW_ACTIVATION_TANH);
}

/* Takes one step on a new tree. Returns whether the net had it right before that. */
static int try_tree(network *net, int leaves, double rate) {
    lw_graph *graph = net->graph;
    lw_error err;
    int truth;
    lw_graph_reset(graph);
    lw_node root = grow(net, leaves, &truth), target = lw_graph_input(graph, 1);
    lw_node score = lw_graph_dense(graph, root, net->readout, LW_NO_NODE, LW_ACTIVATION_LINEAR);
    if (lw_graph_plan(graph, 1, lw_graph_loss(graph, score, target, LW_LOSS_LOGISTIC), &err)) {
        fprintf(stderr, "%s\n", err.cause);
        exit(EXIT_FAILURE);
    }
    *lw_graph_values(graph, target, NULL) = (float)truth;
    if (rate > 0)
        lw_graph_step(graph, rate);
    else
        lw_graph_forward(graph);
    return (*lw_graph_values(graph, score, NULL) > 0) == truth;
}

int main(void) {
    network net = {.random = 1};
    if (lw_graph_create(NULL, &net.graph, NULL) != LW_OK) return EXIT_FAILURE;
    for (int i = 0; i < 2; i++) net.leaves[i] = lw_graph_parameter(net.graph, 1, WIDTH, 1);
    for (int i = 0; i < OPERATORS; i++) {
        net.weights[i] = lw_graph_parameter(net.graph, 2 * WIDTH, WIDTH, 0.2);
        net.biases[i] = lw_graph_parameter(net.graph, 1, WIDTH, 0);
    }
    net.readout = lw_graph_parameter(net.graph, WIDTH, 1, 0.2);

    for (int i = 0; i < TRAINING_TREES; i++)
        try_tree(&net, 2 + below(&net, 6), 0.005 * (1 - (double)i / TRAINING_TREES));
    int right = 0;
    for (int i = 0; i < TEST_TREES; i++) right += try_tree(&net, MOST_LEAVES, 0);
    printf("trained on up to 7 leaves; right on %d of %d formulas with %d leaves\n", right,
           TEST_TREES, MOST_LEAVES);
    lw_graph_free(net.graph);
    return right >= 0.95 * TEST_TREES ? EXIT_SUCCESS : EXIT_FAILURE;
}
