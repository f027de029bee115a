#include "model/train/optimizer_state.h"

void lw_model_keep_moments(lw_model *model, lw_graph *graph) {
    for (int32_t node = 0; node < graph->count; node++) {
        lw_vertex *vertex = graph->vertices[node];
        const char *name = NULL;
        for (int64_t i = 0; vertex->parameter && vertex->learns && i < model->tensor_count; i++)
            if (model->tensors[i].values.data == vertex->values.data) name = model->tensors[i].name;
        for (int i = 0; name && i < lw_optimizer_moments(&graph->optimizer); i++) {
            vertex->moments[i] = lw_model_find(model, "moment%d.%s", i + 1, name);
            if (vertex->moments[i].data) continue;
            vertex->moments[i] =
                lw_model_matrix(model, LW_STATE, LW_FLOAT32, vertex->values.rows,
                                vertex->values.columns, "moment%d.%s", i + 1, name);
        }
    }
}
