/* Figure 2.3: the curves of a four-layer network on noisy digits, trained with today's defaults. */
#include "experiments/networks.h"

enum { NOISE, DIMENSION };

static const lw_claim claims[] = {
    [NOISE] = {"Noise falls layer by layer", "least fall in the noise", LW_CLEAR_CHANGE},
    [DIMENSION] = {"Dimensionality falls layer by layer", "least fall in the components",
                   LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_mnist mnist;
    lw_model *model;
    lw_layer_profile found;
    LW_TRY(lw_rep_mnist_noisy(rep, &mnist, err));
    LW_TRY(lw_rep_train(rep, "mlp", &(lw_train_config){mnist.train, mnist.train_labels}, &model,
                        NULL, err, "hidden=100,50,25 epochs=10"));
    LW_TRY(lw_profile_network(rep, model, &mnist, "MNIST-noisy", &found, err));
    lw_rep_claim(rep, NOISE, lw_least_fall(found.noise, found.count));
    lw_rep_claim(rep, DIMENSION, lw_least_fall(found.components, found.count));
    return LW_OK;
}

const lw_experiment lw_experiment_deep_curves = {
    "2.3",
    "The kernel analysis of a deep network on noisy digits",
    "mnist",
    run,
    claims,
    LW_UNTRAINED,
    .size = "100-50-25 units for 10 epochs; 1000 test digits.",
    .settings = "The network has the defaults of `train mlp`. " LW_NOISY_MNIST_SETTING};
