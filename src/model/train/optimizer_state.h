/* An optimiser's memory as tensors of a model, so that checkpoints carry it. */
#ifndef LW_MODEL_TRAIN_OPTIMIZER_STATE_H
#define LW_MODEL_TRAIN_OPTIMIZER_STATE_H

#include "graph/graph.h"
#include "model/model.h"

/* Finds or declares the first `count` moments of the model's tensor with these values. */
void lw_model_moments(lw_model *model, lw_matrix values, int count, lw_matrix moments[2]);

/* Plans a graph for the batches of training, with such moments for each parameter that it trains;
 * graphs that share a tensor share them. Set graph->steps to the step's index before each step. */
lw_status lw_model_plan_graph(lw_model *model, lw_graph *graph, lw_node objective, lw_error *err);

#endif
