/* The recurrent network, unfolded through time. Its last state gives the output. */
#include "model/network/network.h"

static const lw_setting table[] = {
    {"hidden", LW_SET_INTEGERS, offsetof(lw_network, recurrent), "N,N,...", "64",
     "units in each recurrent layer", 1, 1e5},
    {"cell", LW_SET_CHOICE, offsetof(lw_network, cell), "plain|gated", "gated",
     "gated: the input also sets a factor on the last state"},
    {"network", LW_SET_GROUP, .group = lw_network_table},
    {0},
};

const lw_model_kind lw_kind_rnn = {
    .name = "rnn",
    .summary = "A recurrent network, for sequences: samples × time × features",
    .example = "layerwise train rnn --inputs sequences.npy --labels y.npy --out rnn.safetensors",
    .rank = 3,
    .table = table,
    .defaults = (const char *const[]){"activation", "tanh", "clip", "1", NULL},
    .prepare = lw_network_prepare,
    LW_NETWORK_HOOKS,
};
