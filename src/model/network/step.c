/* One step of a network's training, and the figures that describe it. */
#include <math.h>
#include <string.h>

#include "model/network/network.h"
#include "model/noise.h"
#include "model/train/optimizer_state.h"

/* A cross-entropy, or a squared error of standardised targets, that nothing recovers from. */
static const double DIVERGED_LOSS = 1e7;

lw_status lw_network_start(lw_model *model, lw_training *training, lw_error *err) {
    lw_network *net = model->own;
    int64_t widest = 0;
    for (int i = 0; i < net->count; i++) widest = LW_MAX(widest, net->layers[i].offset.stride);
    net->shifts = LW_NEW(&training->pool, float, widest);
    LW_TRY(lw_network_initialise(model, training, err));
    LW_TRY(lw_network_graph_build(model, true, &training->pool, &net->nodes, err));
    return lw_model_plan_graph(model, net->nodes.graph, net->nodes.objective, err);
}

static void draw_noise(const lw_model *model, int64_t number) {
    const lw_network *net = model->own;
    lw_random random = lw_random_stream(model->seed, "network noise", number);
    random = lw_fill_normal(lw_node_values(net->nodes.graph, net->nodes.noise), net->output_noise,
                            random);
    for (int layer = 0; layer < net->count; layer++) {
        float share = (float)lw_network_dropout(net, layer);
        lw_matrix mask = lw_node_values(net->nodes.graph, net->nodes.layers[layer].mask);
        random = lw_fill_mask(mask, share, 1 / (1 - share), random);
    }
}

/* Moves the offsets towards the batch's means, and the bias so that the function stays the same. */
static void recentre(const lw_network *net, int index) {
    const lw_network_layer *layer = &net->layers[index];
    const lw_flow_loops *loops = net->nodes.graph->loops;
    lw_matrix source = lw_node_values(net->nodes.graph, net->nodes.layers[index].source);
    float *offsets = layer->offset.data, *shifts = net->shifts, rate = (float)net->center_rate;
    memset(shifts, 0, source.stride * sizeof(float));
    loops->sum_rows(source.data, source.rows, source.stride, source.stride, shifts);
    for (int64_t j = 0; j < source.columns; j++) {
        shifts[j] = rate * (shifts[j] / (float)source.rows - offsets[j]);
        offsets[j] += shifts[j];
    }
    lw_network_shift_bias(layer, shifts, layer->bias.data);
}

double lw_network_step(lw_model *model, const lw_step *step) {
    lw_network *net = model->own;
    lw_graph *graph = net->nodes.graph;
    lw_network_set_inputs(model, &net->nodes, step->batch.inputs);
    lw_graph_vertex(graph, net->nodes.target)->values = step->batch.targets;
    if (net->dropout + net->input_dropout + net->output_noise > 0) draw_noise(model, step->number);
    graph->steps = step->index;
    lw_graph_step(graph, step->rate);
    for (int i = 1; i < net->count; i++)
        if (net->layers[i].offset.data) recentre(net, i);
    lw_matrix losses = lw_node_values(net->nodes.graph, net->nodes.loss);
    double loss = 0;
    for (int64_t i = 0; i < losses.rows; i++) loss += *lw_row(losses, i) / (double)losses.rows;
    return loss < DIVERGED_LOSS * (double)model->outputs ? loss : NAN;
}

static double mean_power(lw_matrix m, int power) {
    double sum = 0;
    for (int64_t i = 0; i < m.rows; i++) {
        const float *row = lw_matrix_row(m, i);
        for (int64_t j = 0; j < m.columns; j++)
            sum += power == 1 ? row[j] : (double)row[j] * row[j];
    }
    return sum / (double)(m.rows * m.columns);
}

/* The share of values at which the activation's slope is under a twentieth of its greatest. */
static double saturated_share(const lw_graph *graph, const lw_vertex *units) {
    float greatest = units->activation == LW_ACTIVATION_SIGMOID ? 0.25F : 1;
    lw_matrix m = units->values;
    int64_t count = 0;
    for (int64_t i = 0; i < m.rows; i++) {
        for (int64_t j = 0; j < m.columns; j++) {
            float slope = 1;
            graph->loops->slope(units->activation, lw_row(m, i) + j, &slope, 1);
            count += slope < greatest / 20;
        }
    }
    return (double)count / (double)(m.rows * m.columns);
}

void lw_network_statistics(lw_model *model, json_t *entry, bool *failed) {
    const lw_network *net = model->own;
    const lw_graph *graph = net->nodes.graph;
    json_t *layers = lw_json_set(entry, "layers", json_array(), failed);
    for (int i = 0; i < net->count; i++) {
        const lw_vertex *units = lw_graph_vertex(graph, net->nodes.layers[i].units);
        double mean = mean_power(units->values, 1), square = mean_power(units->values, 2);
        double gradient = (double)graph->rows * sqrt(mean_power(units->gradient, 2));
        json_t *layer = lw_json_add(layers, json_object(), failed);
        lw_json_set(layer, "name", json_string(net->layers[i].name), failed);
        lw_json_set(layer, "activation_mean", lw_json_real(mean), failed);
        lw_json_set(layer, "activation_sd", lw_json_real(sqrt(fmax(0, square - mean * mean))),
                    failed);
        lw_json_set(layer, "saturated", lw_json_real(saturated_share(graph, units)), failed);
        lw_json_set(layer, "gradient_rms", lw_json_real(gradient), failed);
        lw_json_set(layer, "weight_rms", lw_json_real(sqrt(mean_power(net->layers[i].weights, 2))),
                    failed);
    }
}
