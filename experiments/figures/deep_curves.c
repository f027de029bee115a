/* Figure 2.3: the curves of a four-layer network on noisy digits, trained with today's defaults. */
#include "experiments/profiles.h"

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_mnist mnist;
    lw_model *model;
    lw_profile found;
    LW_TRY(lw_lab_mnist_noisy(lab, &mnist, err));
    LW_TRY(lw_lab_train(lab, "mlp", &(lw_train_config){mnist.train, mnist.train_labels}, &model,
                        NULL, err, "hidden=100,50,25 epochs=10"));
    LW_TRY(lw_profile_model(lab, model, &mnist, "MNIST-noisy", &found, err));
    lw_lab_claim(lab, lw_profile_falls(found.noise, found.count), "Noise falls layer by layer",
                 "%s", lw_profile_chain(lab, found.noise, found.count, 3));
    lw_lab_claim(lab, lw_profile_falls(found.components, found.count),
                 "Dimensionality falls layer by layer", "components %s",
                 lw_profile_chain(lab, found.components, found.count, 0));
    return LW_OK;
}

const lw_experiment lw_experiment_deep_curves = {
    "2.3", "The kernel analysis of a deep network on noisy digits", "mnist", run};
