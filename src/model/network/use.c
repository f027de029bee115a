/* A trained network's layers, predictions and filters. */
#include <string.h>

#include "linalg/blas.h"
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
        lw_matrix_copy(*layers++, lw_graph_vertex(nodes->graph, nodes->layers[i].units)->values);
        const lw_vertex *pooled = lw_graph_vertex(nodes->graph, nodes->layers[i].pooled);
        if (pooled) lw_matrix_copy(*layers++, pooled->values);
    }
    return LW_OK;
}

lw_status lw_network_predict(const lw_model *model, lw_request *request, lw_matrix inputs,
                             lw_matrix outputs, lw_error *err) {
    LW_TRY(run_forward(model, request, inputs, err));
    const lw_network_graph *nodes = request->scratch;
    lw_matrix_copy(outputs, lw_graph_vertex(nodes->graph, nodes->prediction)->values);
    return LW_OK;
}

/* A convolution shows its kernels. A dense layer shows the product of the weights below it, if
 * those are all dense. */
lw_status lw_network_filters(const lw_model *model, lw_request *request, int layer,
                             lw_matrix *filters, lw_picture *picture, lw_error *err) {
    const lw_network *net = model->own;
    int index = 0;
    while (index < net->count && strcmp(net->layers[index].name, model->layers[layer].name) != 0)
        index++;
    if (index == net->count) return LW_OK;
    bool kernels = net->layers[index].type == LW_CONVOLUTION;
    if (!kernels && net->layers[0].type != LW_DENSE) return LW_OK;
    if (kernels) *picture = net->layers[index].window;
    int first = kernels ? index : 0;
    lw_matrix weights = net->layers[first].weights;
    lw_matrix rows = lw_matrix_new(&request->pool, LW_FLOAT32, weights.columns, weights.rows);
    if (!rows.data) return lw_fail_memory(err);
    lw_simd_flow()->transpose(weights.data, weights.stride, weights.rows, weights.columns, 1, false,
                              rows.data, rows.stride);
    for (int i = first + 1; i <= index; i++) {
        weights = net->layers[i].weights;
        lw_matrix next = lw_matrix_new(&request->pool, LW_FLOAT32, weights.columns, rows.columns);
        if (!next.data) return lw_fail_memory(err);
        lw_multiply(1, weights, LW_TRANSPOSED, rows, LW_PLAIN, 0, next);
        rows = next;
    }
    *filters = rows;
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
