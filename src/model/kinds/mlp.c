/* The multilayer perceptron. */
#include "model/network/network.h"

static const lw_setting table[] = {
    {"hidden", LW_SET_INTEGERS, offsetof(lw_network, hidden), "N,N,...", "100",
     "units in each hidden layer, or 0 for none", 0, 1e8},
    {"input-dropout", LW_SET_REAL, offsetof(lw_network, input_dropout), "SHARE", "0",
     "inputs that each step leaves out", 0, 0.95},
    {"hidden-bias", LW_SET_REAL, offsetof(lw_network, hidden_bias), "B", "0",
     "the hidden units' first bias; a small table gets it and the weight decay chosen", -20, 20},
    {"network", LW_SET_GROUP, .group = lw_network_table},
    {0},
};

static lw_status prepare(lw_model *model, lw_training *training, lw_error *err) {
    LW_TRY(lw_network_prepare(model, training, err));
    return lw_network_regularise(model, training, err);
}

const lw_model_kind lw_kind_mlp = {
    .name = "mlp",
    .summary = "A multilayer perceptron, for classes or numeric targets",
    .example = "layerwise train mlp --inputs x.npy --labels y.npy --hidden 100,50,25 --out "
               "mlp.safetensors",
    .rank = 1,
    .takes_init = true,
    .table = table,
    .prepare = prepare,
    .stack = lw_network_stack,
    LW_NETWORK_HOOKS,
};
