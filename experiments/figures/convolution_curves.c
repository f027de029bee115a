/* Figure 2.6: convolution, pooling and a dense layer on noisy digits. */
#include "experiments/profiles.h"

enum { INPUT, CONVOLUTION, POOLING, DENSE };

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_mnist mnist;
    lw_model *model;
    lw_profile found;
    LW_TRY(lw_lab_mnist_noisy(lab, &mnist, err));
    LW_TRY(lw_lab_train(lab, "cnn", &(lw_train_config){mnist.train, mnist.train_labels}, &model,
                        NULL, err,
                        "channels=16 kernel=5 pool=4 pooling=mean hidden=100 dropout=0 epochs=%d",
                        lab->quick ? 1 : 6));
    LW_TRY(lw_profile_model(lab, model, &mnist, "CNN on MNIST-noisy", &found, err));
    const double *noise = found.noise, *components = found.components;
    lw_lab_claim(lab, noise[CONVOLUTION] < noise[INPUT], "The convolution lowers the noise", "%s",
                 lw_profile_chain(lab, noise, 2, 3));
    lw_lab_claim(lab, components[POOLING] < components[CONVOLUTION],
                 "Pooling lowers the dimensionality", "components %s",
                 lw_profile_chain(lab, components + CONVOLUTION, 2, 0));
    lw_lab_claim(lab, noise[DENSE] < noise[POOLING] && components[DENSE] < components[POOLING],
                 "The dense layer lowers both", "noise %s, components %s",
                 lw_profile_chain(lab, noise + POOLING, 2, 3),
                 lw_profile_chain(lab, components + POOLING, 2, 0));
    return LW_OK;
}

const lw_experiment lw_experiment_convolution_curves = {
    "2.6", "What each layer of a convolutional network does", "mnist", run};
