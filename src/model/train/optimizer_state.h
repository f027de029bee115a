/* An optimiser's memory as tensors of a model, so that checkpoints carry it. */
#ifndef LW_MODEL_TRAIN_OPTIMIZER_STATE_H
#define LW_MODEL_TRAIN_OPTIMIZER_STATE_H

#include "graph/graph.h"
#include "model/model.h"

/* Before the graph is planned: gives each trained parameter its moments, named after the model's
 * tensor that it is bound to. Graphs that share a tensor share its moments. Set graph->steps to the
 * step's index before each lw_graph_step. */
void lw_model_keep_moments(lw_model *model, lw_graph *graph);

#endif
