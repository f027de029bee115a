/* An autoencoder's layers, corruption and objective as a flow graph. */
#include "model/autoencoder/autoencoder.h"
#include "model/noise.h"

static lw_node corrupt(const lw_autoencoder *own, lw_coder_graph *nodes, lw_node x, int64_t width) {
    if (own->mask > 0) {
        nodes->mask = lw_graph_input(nodes->graph, width);
        x = lw_graph_multiply(nodes->graph, x, nodes->mask);
    }
    if (own->noise > 0) {
        nodes->noise = lw_graph_input(nodes->graph, width);
        x = lw_graph_add(nodes->graph, x, nodes->noise);
    }
    return x;
}

/* What the decoder of this layer ends in: the units of the layer below, or else the inputs'. */
static lw_activation rebuilt_units(const lw_autoencoder *own, int layer) {
    if (layer > 0) return own->activation;
    return own->loss == LW_CODER_CROSS_ENTROPY ? LW_ACTIVATION_SIGMOID : LW_ACTIVATION_LINEAR;
}

static lw_node decode(lw_graph *graph, const lw_coder *coder, lw_node x, lw_node weights,
                      bool learns, lw_activation activation) {
    lw_node bias = lw_graph_bind(graph, coder->decoder_bias, learns);
    if (!coder->decoder_weights.data)
        return lw_graph_dense_transposed(graph, x, weights, bias, activation);
    weights = lw_graph_bind(graph, coder->decoder_weights, learns);
    return lw_graph_dense(graph, x, weights, bias, activation);
}

static lw_node add_term(lw_graph *graph, lw_node sum, double weight, lw_node term) {
    return lw_graph_add(graph, sum, lw_graph_affine(graph, term, weight, 0));
}

static lw_node penalise(const lw_autoencoder *own, lw_graph *graph, lw_node sum, lw_node units) {
    if (own->sparsity > 0)
        sum = add_term(graph, sum, own->sparsity_weight,
                       lw_graph_sparsity(graph, units, own->sparsity));
    if (own->penalty == 0) return sum;
    /* |h| = 2 max(h, 0) - h. */
    lw_node positive = lw_graph_activate(graph, units, LW_ACTIVATION_RELU);
    lw_node sizes = lw_graph_subtract(graph, lw_graph_affine(graph, positive, 2, 0), units);
    return add_term(graph, sum, own->penalty, lw_graph_reduce(graph, sizes, 1, LW_REDUCE_SUM));
}

lw_status lw_coder_graph_build(const lw_model *model, lw_coder_span span, lw_coder_task task,
                               lw_pool *pool, lw_coder_graph *nodes, lw_error *err) {
    const lw_autoencoder *own = model->own;
    lw_graph *graph = lw_graph_in(pool, &own->optimizer);
    if (!graph) return lw_fail_memory(err);
    bool scored = task >= LW_CODER_VALIDATES, learns = task == LW_CODER_LEARNS;
    lw_node x = lw_graph_input(graph, model->features), target = x, weights[LW_LIST_LIMIT] = {0};
    *nodes = (lw_coder_graph){graph, x, LW_NO_NODE, LW_NO_NODE, LW_NO_NODE, LW_NO_NODE};

    for (int l = 0; l < span.end; l++) {
        const lw_coder *coder = &own->coders[l];
        if (l == span.first) target = x;
        if (l == span.first && scored) x = corrupt(own, nodes, x, coder->weights.rows);
        weights[l] = lw_graph_bind(graph, coder->weights, learns && l >= span.first);
        lw_node bias = lw_graph_bind(graph, coder->bias, learns && l >= span.first);
        x = nodes->units[l] = lw_graph_dense(graph, x, weights[l], bias, own->activation);
    }
    if (task == LW_CODER_ENCODES) return LW_OK;

    /* The cross-entropy has the last sigmoid within it. */
    bool logistic = scored && rebuilt_units(own, span.first) == LW_ACTIVATION_SIGMOID;
    for (int l = span.end - 1; l >= span.first; l--)
        x = decode(graph, &own->coders[l], x, weights[l], learns,
                   logistic && l == span.first ? LW_ACTIVATION_LINEAR : rebuilt_units(own, l));
    nodes->reconstruction = x;
    if (!scored) return LW_OK;
    nodes->objective =
        lw_graph_loss(graph, x, target, logistic ? LW_LOSS_LOGISTIC : LW_LOSS_SQUARED);
    for (int l = span.first; l < span.end; l++)
        nodes->objective = penalise(own, graph, nodes->objective, nodes->units[l]);
    return LW_OK;
}

void lw_coder_set_inputs(const lw_autoencoder *own, const lw_coder_graph *nodes, lw_matrix inputs,
                         lw_random random) {
    lw_graph *graph = nodes->graph;
    lw_graph_use_rows(graph, inputs.rows);
    lw_graph_vertex(graph, nodes->input)->values = inputs;
    random = lw_fill_mask(lw_node_values(graph, nodes->mask), (float)own->mask, 1, random);
    lw_fill_normal(lw_node_values(graph, nodes->noise), own->noise, random);
}
