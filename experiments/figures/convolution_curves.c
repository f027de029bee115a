/* Figure 2.6: convolution, pooling and a dense layer on noisy digits. */
#include "experiments/networks.h"

enum { INPUT, CONVOLUTION, POOLING, DENSE };

enum { DENOISES, POOLS, DOES_BOTH };

static const lw_claim claims[] = {
    [DENOISES] = {"The convolution lowers the noise", "fall in the noise", LW_CLEAR_CHANGE},
    [POOLS] = {"Pooling lowers the dimensionality", "fall in the components", LW_CLEAR_CHANGE},
    [DOES_BOTH] = {"The dense layer lowers both", "the lesser of the two falls", LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_mnist mnist;
    lw_model *model;
    lw_layer_profile found;
    LW_TRY(lw_rep_mnist_noisy(rep, &mnist, err));
    LW_TRY(lw_rep_train_cached(
        rep, "cnn", "cnn", &(lw_train_config){mnist.train, mnist.train_labels}, &model, NULL, err,
        "channels=%d kernel=5 pool=4 pooling=mean hidden=100 dropout=0 epochs=%d",
        rep->quick ? 4 : 16, rep->quick ? 1 : 6));
    LW_TRY(lw_profile_network(rep, model, &mnist, "CNN on MNIST-noisy", &found, err));
    const double *noise = found.noise, *components = found.components;
    lw_rep_claim(rep, DENOISES, lw_fall(noise[INPUT], noise[CONVOLUTION]));
    lw_rep_claim(rep, POOLS, lw_fall(components[CONVOLUTION], components[POOLING]));
    lw_rep_claim(rep, DOES_BOTH,
                 fmin(lw_fall(noise[POOLING], noise[DENSE]),
                      lw_fall(components[POOLING], components[DENSE])));
    return LW_OK;
}

const lw_experiment lw_experiment_convolution_curves = {
    "2.6",
    "What each layer of a convolutional network does",
    "mnist",
    run,
    claims,
    LW_SHUFFLED_LABELS,
    .size = "16 maps, 4 × 4 pooling and 100 units for 6 epochs; 1000 test digits.",
    .settings = "The rest has the defaults of `train cnn`. " LW_NOISY_MNIST_SETTING};
