/* A chain CRF: the forward algorithm is a graph of additions and log-sum-exps, so its gradient
 * comes with it. With max in their place, the same graph is Viterbi's.
 *
 * The task is to tag a chain whose hidden state seldom changes, from very noisy observations.
 *
 *     cc chain_crf.c $(pkg-config --cflags --libs layerwise) -o chain_crf */
#include <stdio.h>
#include <stdlib.h>

#include <layerwise/graph.h>

enum { TAGS = 3, LENGTH = 20, BATCH = 100, STEPS = 200 };

typedef struct {
    lw_graph *graph;
    lw_node observed[LENGTH], tag[LENGTH], pair[LENGTH]; /* inputs; the last two are indicators */
    lw_node best[LENGTH]; /* the score of the best path that ends in each tag */
    lw_node transitions;  /* to tag j from tag i at j * TAGS + i */
    int truth[BATCH][LENGTH];
    uint64_t random;
} crf;

static double uniform(crf *c) {
    c->random = c->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(c->random >> 11) * 0x1p-53;
}

static float *row_of(crf *c, lw_node node, int row) {
    int64_t stride;
    float *values = lw_graph_values(c->graph, node, &stride);
    return values + row * stride;
}

static lw_node dot(lw_graph *graph, lw_node a, lw_node b) {
    return lw_graph_reduce(graph, lw_graph_multiply(graph, a, b), 1, LW_REDUCE_SUM);
}

static lw_node advance(crf *c, lw_node paths, lw_node scores, lw_reduction reduction) {
    lw_node moves = lw_graph_add(c->graph, c->transitions, paths);
    return lw_graph_add(c->graph, scores, lw_graph_reduce(c->graph, moves, TAGS, reduction));
}

/* Returns the negative log-likelihood: the log of the sum over all paths, less the true one's. */
static lw_node build(crf *c) {
    lw_graph *graph = c->graph;
    lw_node weights = lw_graph_parameter(graph, TAGS, TAGS, 0.1), all = LW_NO_NODE,
            gold = LW_NO_NODE;
    c->transitions = lw_graph_parameter(graph, 1, TAGS * TAGS, 0);
    for (int t = 0; t < LENGTH; t++) {
        c->observed[t] = lw_graph_input(graph, TAGS);
        c->tag[t] = lw_graph_input(graph, TAGS);
        c->pair[t] = lw_graph_input(graph, TAGS * TAGS);
        lw_node scores =
            lw_graph_dense(graph, c->observed[t], weights, LW_NO_NODE, LW_ACTIVATION_LINEAR);
        lw_node here = lw_graph_add(graph, dot(graph, scores, c->tag[t]),
                                    dot(graph, c->transitions, c->pair[t]));
        gold = t ? lw_graph_add(graph, gold, here) : here;
        all = t ? advance(c, all, scores, LW_REDUCE_LOG_SUM_EXP) : scores;
        c->best[t] = t ? advance(c, c->best[t - 1], scores, LW_REDUCE_MAX) : scores;
    }
    return lw_graph_subtract(graph, lw_graph_reduce(graph, all, 1, LW_REDUCE_LOG_SUM_EXP), gold);
}

static void draw_chain(crf *c, int row) {
    for (int t = 0, last = 0; t < LENGTH; last = c->truth[row][t++]) {
        int tag = c->truth[row][t] = t && uniform(c) < 0.9 ? last : (int)(TAGS * uniform(c));
        for (int j = 0; j < TAGS; j++) {
            row_of(c, c->observed[t], row)[j] = (float)((j == tag) + 2 * (uniform(c) - uniform(c)));
            row_of(c, c->tag[t], row)[j] = j == tag;
        }
        for (int j = 0; j < TAGS * TAGS; j++)
            row_of(c, c->pair[t], row)[j] = t && j == tag * TAGS + last;
    }
}

static int largest(const float *values, const float *added) {
    int best = 0;
    for (int j = 1; j < TAGS; j++)
        if (values[j] + added[j] > values[best] + added[best]) best = j;
    return best;
}

int main(void) {
    static crf c = {.random = 1};
    static const float nothing[TAGS];
    lw_error err;
    if (lw_graph_create(NULL, &c.graph, &err) || lw_graph_plan(c.graph, BATCH, build(&c), &err)) {
        fprintf(stderr, "%s\n", err.cause);
        return EXIT_FAILURE;
    }
    for (int step = 0; step <= STEPS; step++) {
        for (int row = 0; row < BATCH; row++) draw_chain(&c, row);
        if (step < STEPS) lw_graph_step(c.graph, 0.05);
    }
    lw_graph_forward(c.graph);
    int by_path = 0, by_itself = 0;
    for (int row = 0; row < BATCH; row++) {
        const float *onward = nothing;
        for (int t = LENGTH - 1; t >= 0; t--) {
            int tag = largest(row_of(&c, c.best[t], row), onward);
            onward = row_of(&c, c.transitions, 0) + tag * TAGS;
            by_path += tag == c.truth[row][t];
            by_itself += largest(row_of(&c, c.observed[t], row), nothing) == c.truth[row][t];
        }
    }
    printf("of %d tags, the best path has %d right, and each observation by itself %d\n",
           BATCH * LENGTH, by_path, by_itself);
    lw_graph_free(c.graph);
    return by_path > 1.2 * by_itself ? EXIT_SUCCESS : EXIT_FAILURE;
}
