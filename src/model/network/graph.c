/* A network's layers as a flow graph. */
#include <math.h>

#include "model/network/network.h"

typedef struct {
    const lw_network *net;
    lw_network_graph *nodes;
    lw_graph *graph;
    bool training;
} builder;

static lw_node bind(const builder *p, const lw_network_layer *layer, lw_matrix values) {
    lw_node node = lw_graph_bind(p->graph, values, p->training);
    if (node != LW_NO_NODE && p->net->scale_derivatives)
        lw_graph_vertex(p->graph, node)->pace = 1 / sqrt((double)layer->weights.rows);
    return node;
}

static lw_node append_dense(const builder *p, int index, lw_node x) {
    const lw_network_layer *layer = &p->net->layers[index];
    lw_graph *graph = p->graph;
    lw_matrix weights = layer->weights;
    p->nodes->layers[index].source = x;
    if (layer->offset.data)
        x = lw_graph_subtract(graph, x, lw_graph_bind(graph, layer->offset, false));
    if (index > 0 && p->net->unit_offset != 0)
        x = lw_graph_affine(graph, x, 1, p->net->unit_offset);
    if (p->training && lw_network_dropout(p->net, index) > 0) {
        lw_node mask = p->nodes->layers[index].mask = lw_graph_input(graph, weights.rows);
        x = lw_graph_multiply(graph, x, mask);
    }
    lw_node matrix = bind(p, layer, weights), bias = bind(p, layer, layer->bias);
    x = lw_graph_dense(graph, x, matrix, bias, layer->activation);
    if (x != LW_NO_NODE && p->net->scale_derivatives)
        lw_graph_vertex(graph, x)->backward_factor =
            sqrtf((float)weights.rows / (float)weights.columns);
    return p->nodes->layers[index].units = x;
}

static lw_node append_convolution(const builder *p, int index, lw_node x) {
    const lw_network_layer *layer = &p->net->layers[index];
    lw_picture window = layer->window, pooling = layer->pooling;
    if (layer->padded) x = lw_graph_pad(p->graph, x, window.height / 2, window.width / 2);
    lw_node weights = bind(p, layer, layer->weights), bias = bind(p, layer, layer->bias);
    x = p->nodes->layers[index].units = lw_graph_convolution(
        p->graph, x, weights, bias, window.height, window.width, layer->activation);
    if (lw_picture_size(pooling) == 1) return x;
    return p->nodes->layers[index].pooled =
               lw_graph_pool(p->graph, x, pooling.height, pooling.width, p->net->pooling);
}

/* Replaces each time's node in `sequence` by the layer's state then, and returns the last. */
static lw_node append_recurrent(const builder *p, int index, lw_node *sequence, int64_t length) {
    const lw_network_layer *layer = &p->net->layers[index];
    lw_graph *graph = p->graph;
    lw_node weights = bind(p, layer, layer->weights), bias = bind(p, layer, layer->bias);
    lw_node feedback = bind(p, layer, layer->feedback);
    lw_node gate = bind(p, layer, layer->gate), gate_bias = bind(p, layer, layer->gate_bias);
    for (int64_t t = 0; t < length; t++) {
        lw_node field = lw_graph_dense(graph, sequence[t], weights, bias, LW_ACTIVATION_LINEAR);
        if (t > 0) {
            lw_node past =
                lw_graph_dense(graph, sequence[t - 1], feedback, LW_NO_NODE, LW_ACTIVATION_LINEAR);
            if (gate != LW_NO_NODE)
                past = lw_graph_multiply(
                    graph, past,
                    lw_graph_dense(graph, sequence[t], gate, gate_bias, LW_ACTIVATION_LINEAR));
            field = lw_graph_add(graph, field, past);
        }
        sequence[t] = lw_graph_activate(graph, field, layer->activation);
    }
    return p->nodes->layers[index].units = sequence[length - 1];
}

/* The noise enters as a term whose derivative it is. */
static lw_node append_objective(const builder *p, const lw_model *model, lw_node output) {
    static const lw_loss losses[] = {[LW_CLASSIFY] = LW_LOSS_SOFTMAX,
                                     [LW_MULTILABEL] = LW_LOSS_LOGISTIC,
                                     [LW_REGRESS] = LW_LOSS_SQUARED};
    lw_network_graph *nodes = p->nodes;
    nodes->target = lw_graph_input(p->graph, model->outputs);
    nodes->loss = lw_graph_loss(p->graph, output, nodes->target, losses[model->task]);
    if (p->net->output_noise == 0) return nodes->loss;
    nodes->noise = lw_graph_input(p->graph, model->outputs);
    lw_node terms = lw_graph_multiply(p->graph, output, nodes->noise);
    return lw_graph_add(p->graph, nodes->loss, lw_graph_reduce(p->graph, terms, 1, LW_REDUCE_SUM));
}

lw_status lw_network_graph_build(const lw_model *model, bool training, lw_pool *pool,
                                 lw_network_graph *nodes, lw_error *err) {
    const lw_network *net = model->own;
    int64_t length = net->recurrent.count ? (int64_t)model->input.shape.values[0] : 0;
    lw_node *sequence = LW_NEW(pool, lw_node, length);
    lw_graph *graph = lw_graph_in(pool, &net->optimizer);
    if (!graph || !sequence) return lw_fail_memory(err);
    builder p = {net, nodes, graph, training};
    lw_picture picture = model->picture;
    lw_node x = lw_graph_image(graph, picture.height, picture.width, picture.channels);
    *nodes =
        (lw_network_graph){graph, x, LW_NO_NODE, LW_NO_NODE, LW_NO_NODE, LW_NO_NODE, LW_NO_NODE};
    for (int64_t t = 0; t < length; t++)
        sequence[t] =
            lw_graph_slice(graph, x, t * (model->features / length), model->features / length);
    for (int i = 0; i < net->count; i++) {
        nodes->layers[i].source = nodes->layers[i].mask = nodes->layers[i].pooled = LW_NO_NODE;
        switch (net->layers[i].type) {
        case LW_DENSE: x = append_dense(&p, i, x); break;
        case LW_CONVOLUTION: x = append_convolution(&p, i, x); break;
        case LW_RECURRENT: x = append_recurrent(&p, i, sequence, length); break;
        }
    }
    if (training)
        nodes->objective = append_objective(&p, model, x);
    else if (model->task == LW_CLASSIFY)
        nodes->prediction = lw_graph_softmax(graph, x);
    else if (model->task == LW_REGRESS)
        nodes->prediction = x;
    else
        nodes->prediction = lw_graph_activate(graph, x, LW_ACTIVATION_SIGMOID);
    return LW_OK;
}

void lw_network_set_inputs(const lw_model *model, const lw_network_graph *nodes, lw_matrix inputs) {
    const lw_network *net = model->own;
    lw_vertex *input = lw_graph_vertex(nodes->graph, nodes->input);
    lw_picture picture = model->picture;
    lw_graph_use_rows(nodes->graph, inputs.rows);
    if (!net->channels.count || !picture.planar || picture.channels == 1) {
        input->values = inputs;
        return;
    }
    int64_t pixels = picture.height * picture.width;
    for (int64_t i = 0; i < inputs.rows; i++)
        nodes->graph->loops->transpose(lw_row(inputs, i), pixels, picture.channels, pixels, 1,
                                       false, lw_row(input->values, i), picture.channels);
}
