/* A trained network's layers, predictions and stack. */
#include "model/network/network.h"

static lw_status run_forward(const lw_model *model, lw_request *request, lw_matrix inputs,
                             lw_error *err) {
    lw_network_graph *nodes = request->scratch;
    if (!nodes) {
        nodes = LW_NEW(&request->pool, lw_network_graph, 1);
        if (!nodes) return lw_fail_memory(err);
        LW_TRY(lw_network_graph_build(model, false, &request->pool, nodes, err));
        LW_TRY(lw_graph_plan(nodes->graph, inputs.rows, LW_NO_NODE, err));
        request->scratch = nodes;
    }
    lw_network_set_inputs(model, nodes, inputs);
    lw_graph_forward(nodes->graph);
    return LW_OK;
}

lw_status lw_network_encode(const lw_model *model, lw_request *request, lw_matrix inputs,
                            const lw_matrix *layers, lw_error *err) {
    const lw_network *net = model->own;
    LW_TRY(run_forward(model, request, inputs, err));
    const lw_network_graph *nodes = request->scratch;
    for (int i = 0; i < net->count; i++) {
        lw_matrix_copy(*layers++, lw_node_values(nodes->graph, nodes->layers[i].units));
        const lw_vertex *pooled = lw_graph_vertex(nodes->graph, nodes->layers[i].pooled);
        if (pooled) lw_matrix_copy(*layers++, pooled->values);
    }
    return LW_OK;
}

lw_status lw_network_predict(const lw_model *model, lw_request *request, lw_matrix inputs,
                             lw_matrix outputs, lw_error *err) {
    LW_TRY(run_forward(model, request, inputs, err));
    const lw_network_graph *nodes = request->scratch;
    lw_matrix_copy(outputs, lw_node_values(nodes->graph, nodes->prediction));
    return LW_OK;
}

lw_status lw_network_stack(const lw_model *model, lw_pool *pool, lw_stack *stack, lw_error *err) {
    const lw_network *net = model->own;
    stack->count = net->count - 1;
    for (int i = 0; i < stack->count; i++) {
        const lw_network_layer *layer = &net->layers[i];
        lw_matrix bias = lw_matrix_new(pool, LW_FLOAT32, 1, layer->bias.columns);
        float *added = LW_NEW(pool, float, layer->weights.rows);
        if (pool->failed) return lw_fail_memory(err);
        for (int64_t j = 0; j < layer->weights.rows; j++)
            added[j] = (i > 0 ? (float)net->unit_offset : 0) -
                       (layer->offset.data ? ((const float *)layer->offset.data)[j] : 0);
        lw_matrix_copy(bias, layer->bias);
        lw_network_shift_bias(layer, added, bias.data);
        stack->layers[i].weights = layer->weights;
        stack->layers[i].bias = bias;
        stack->layers[i].units = layer->activation;
    }
    return LW_OK;
}
