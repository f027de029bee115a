#include <math.h>

#include "model/boltzmann/family.h"

const lw_visible_family lw_visible_families[] = {
    {"binary", &lw_binomial_units, false, false, 0, 1},
    {"binomial", &lw_binomial_units, true, true, 0, 1},
    {"categorical", &lw_categorical_units, true, true, 0, 1},
    {"poisson", &lw_poisson_units, false, true, 0, INFINITY},
    {"gaussian", &lw_gaussian_units, false, false, -INFINITY, INFINITY},
};

#define AT(member) offsetof(lw_boltzmann, member)

static const lw_setting shared[] = {
    {"method", LW_SET_CHOICE, AT(learning.method), "cd|pcd|fast-pcd|tempered|herding", "pcd",
     "where the model's samples come from"},
    {"gibbs-steps", LW_SET_INTEGER, AT(learning.gibbs_steps), "K", "1",
     "Gibbs sweeps for each update, as in CD-k", 1, 1e5},
    {"particles", LW_SET_INTEGER, AT(learning.particles), "N", NULL,
     "persistent chains (default: as many as the batch has rows)", 1, 1e6},
    {"temperatures", LW_SET_INTEGER, AT(learning.temperatures), "N", "10",
     "rungs of the ladder, for --method tempered", 2, 1000},
    {"fast-rate", LW_SET_REAL, AT(learning.fast_rate), "R", NULL,
     "learning rate of the fast weights (default: --rate, never decayed)", 0, 1e6},
    {"fast-decay", LW_SET_REAL, AT(learning.fast_decay), "SHARE", "0.95",
     "what an update leaves of the fast weights", 0, 1},
    {"branching", LW_SET_INTEGER, AT(learning.branching), "B", "1",
     "structural sampling: visit each layer B times as often as the one below", 1, 100},
    {"momentum", LW_SET_REAL, AT(learning.momentum), "SHARE", "0",
     "what an update keeps of the last", 0, 0.9999},
    {"weight-decay", LW_SET_REAL, AT(learning.weight_decay), "L2", "0", "penalty on the weights", 0,
     1e6},
    {"no-center", LW_SET_SWITCH, AT(no_center), NULL, NULL, "do not centre the units"},
    {"offset-rate", LW_SET_REAL, AT(learning.offset_rate), "R", "0.01",
     "how fast the offsets follow the units' means", 0, 1},
    {"offset", LW_SET_REAL, AT(offset), "SHARE", NULL,
     "fix the hidden units' offsets here, and the inputs' at their means", 0, 1},
    {"hidden-bias", LW_SET_REAL, AT(hidden_bias), "B", NULL,
     "the hidden units' first bias (default: -1.3, or 0 for up to 64 units)", -20, 20},
    {"weight-scale", LW_SET_REAL, AT(weight_scale), "SD", NULL,
     "deviation of the first weights (default: by the layers' sizes); may be 0", 0, 100},
    {"units", LW_SET_CHOICE, AT(units), LW_VISIBLE_WORDS, NULL,
     "the input units (default: binary, or binomial with --levels)"},
    {"levels", LW_SET_INTEGER, AT(levels), "N", NULL,
     "a binomial input's largest count; the columns in a categorical group", 1, 1e5},
    {"hidden-levels", LW_SET_INTEGER, AT(hidden_levels), "N", "1",
     "make the hidden units binomial, with counts up to N", 1, 1e5},
    {"local", LW_SET_INTEGER, AT(local), "SIDE", NULL,
     "join each unit of the first layer to one random square of pixels", 1, 1e6},
    {"upward", LW_SET_REALS, AT(upward), "F,F,...", NULL,
     "scale each layer's input from below, but not its feedback", 1e-3, 1e3},
    {0},
};

static const lw_setting labels[] = {
    {"objective", LW_SET_CHOICE, AT(learning.objective), "generative|discriminative|hybrid", NULL,
     "with labels, raise p(input, label), p(label | input) or both (default: hybrid)"},
    {"generative-weight", LW_SET_REAL, AT(learning.generative_weight), "W", "0.01",
     "of p(input, label) in the hybrid objective", 0, 1e6},
    {0},
};

static const lw_setting feedback[] = {
    {"lateral", LW_SET_CHOICE, AT(lateral), "none|visible|hidden|all", "none",
     "also join the units within these layers: the general Boltzmann machine"},
    {"inference", LW_SET_CHOICE, AT(inference), "sampling|mean-field", "sampling",
     "how hidden units that depend on one another are inferred from the data"},
    {"sweeps", LW_SET_INTEGER, AT(learning.sweeps), "N", "5", "sweeps of that inference", 0, 1e5},
    {0},
};

const lw_setting lw_rbm_table[] = {
    {"hidden", LW_SET_INTEGERS, AT(hidden), "N", NULL, "hidden units (default: 256)", 1, 1e7},
    {"shared", LW_SET_GROUP, .group = shared},
    {"labels", LW_SET_GROUP, .group = labels},
    {"feedback", LW_SET_GROUP, .group = feedback},
    {0},
};

const lw_setting lw_stacked_rbm_table[] = {
    {"hidden", LW_SET_INTEGERS, AT(hidden), "N,N,...", NULL,
     "units in each hidden layer (default: 400,100)", 1, 1e7},
    {"stacking", LW_SET_CHOICE, AT(stacking), "greedy|joint|tied", "greedy",
     "one RBM after another; all at once; or the first, turned over for the others"},
    {"shared", LW_SET_GROUP, .group = shared},
    {"labels", LW_SET_GROUP, .group = labels},
    {0},
};

const lw_setting lw_dbm_table[] = {
    {"hidden", LW_SET_INTEGERS, AT(hidden), "N,N,...", NULL,
     "units in each hidden layer (default: 400,100, or as in --init)", 1, 1e7},
    {"shared", LW_SET_GROUP, .group = shared},
    {"feedback", LW_SET_GROUP, .group = feedback},
    {0},
};

#undef AT
#define AT(member) offsetof(lw_inference_settings, member)

const lw_setting lw_inference_table[] = {
    {"inference", LW_SET_CHOICE, AT(inference), "mean-field|feed-forward", NULL,
     "with or without feedback from above (default: with it in a DBM)"},
    {"sweeps", LW_SET_INTEGER, AT(sweeps), "N", "25", "most sweeps of mean field", 1, 1e5},
    {0},
};

#undef AT
#define AT(member) offsetof(lw_likelihood_settings, member)

const lw_setting lw_likelihood_table[] = {
    {"estimator", LW_SET_CHOICE, AT(estimator), "auto|exact|ais|pseudo|none", "auto",
     "of the likelihood; auto is exact where that is quick, and none gives the free energy alone"},
    {"runs", LW_SET_INTEGER, AT(runs), "N", "100", "runs of annealing in each direction", 2, 1e6},
    {"steps", LW_SET_INTEGER, AT(steps), "N", "10000", "steps of each run", 1, 1e9},
    {"sweeps", LW_SET_INTEGER, AT(sweeps), "N", "25", "most sweeps of mean field", 1, 1e5},
    {0},
};

#undef AT
#define AT(member) offsetof(lw_sampling_settings, member)

const lw_setting lw_sampling_table[] = {
    {"steps", LW_SET_INTEGER, AT(steps), "N", "1000", "Gibbs sweeps for each sample", 1, 1e9},
    {"start", LW_SET_ARRAY, AT(start), "ARRAY", NULL, "start the chains at these rows"},
    {"clamp", LW_SET_ARRAY, AT(clamp), "ARRAY", NULL,
     "hold the inputs at these values, and sample those that are NaN"},
    {"keep", LW_SET_CHOICE, AT(keep), "top|bottom|left|right", NULL,
     "hold only this half of each picture of --clamp"},
    {"label", LW_SET_STRING, AT(label), "CLASS", NULL, "hold the label at this class"},
    {"means", LW_SET_SWITCH, AT(means), NULL, NULL,
     "give the inputs' means in place of the last draw, for smoother pictures"},
    {0},
};
