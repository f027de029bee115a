#include "model/train/optimizer_state.h"

void lw_model_moments(lw_model *model, lw_matrix values, int count, lw_matrix moments[2]) {
    const char *name = NULL;
    for (int64_t i = 0; i < model->tensor_count; i++)
        if (model->tensors[i].values.data == values.data) name = model->tensors[i].name;
    for (int i = 0; name && i < count; i++) {
        moments[i] = lw_model_find(model, "moment%d.%s", i + 1, name);
        if (!moments[i].data)
            moments[i] = lw_model_matrix(model, LW_STATE, LW_FLOAT32, values.rows, values.columns,
                                         "moment%d.%s", i + 1, name);
    }
}

lw_status lw_model_plan_graph(lw_model *model, lw_graph *graph, lw_node objective, lw_error *err) {
    for (int32_t node = 0; node < graph->count; node++) {
        lw_vertex *vertex = graph->vertices[node];
        if (vertex->parameter && vertex->learns)
            lw_model_moments(model, vertex->values, lw_optimizer_moments(&graph->optimizer),
                             vertex->moments);
    }
    LW_TRY(lw_model_status(model, err));
    return lw_graph_plan(graph, model->loop.batch, objective, err);
}
