/* Figure 3.3: sigmoid and rectifier networks on MNIST and on MNIST-noisy. */
#include "experiments/profiles.h"

enum { SIGMOID, RECTIFIER };

static lw_status study(lw_lab *lab, const lw_mnist *mnist, const char *data, lw_profile found[2],
                       lw_error *err) {
    for (int units = SIGMOID; units <= RECTIFIER; units++) {
        lw_profile *profile = &found[units];
        const char *name =
            lw_pool_format(&lab->pool, "%s, %s", data, units ? "rectifier" : "sigmoid");
        const char *claim =
            lw_pool_format(&lab->pool, "%s: each layer needs fewer dimensions", name);
        if (lab->pool.failed) return lw_fail_memory(err);
        LW_TRY(lw_profile_mlp(lab, mnist, name, units ? "activation=relu" : "", profile, err));
        lw_lab_claim(lab, lw_profile_falls(profile->e10, profile->count), claim,
                     "e(10) %s; components %s",
                     lw_profile_chain(lab, profile->e10, profile->count, 2),
                     lw_profile_chain(lab, profile->components, profile->count, 0));
    }
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_mnist mnist;
    lw_profile found[2];
    LW_TRY(lw_lab_mnist(lab, &mnist, err));
    LW_TRY(study(lab, &mnist, "MNIST", found, err));
    LW_TRY(lw_lab_mnist_noisy(lab, &mnist, err));
    LW_TRY(study(lab, &mnist, "MNIST-noisy", found, err));
    int count = found[SIGMOID].count;
    lw_lab_claim(lab, lw_profile_falls(found[SIGMOID].noise, count),
                 "On MNIST-noisy each sigmoid layer lowers the noise", "%s",
                 lw_profile_chain(lab, found[SIGMOID].noise, count, 3));
    double rectifier = lw_profile_earliness(found[RECTIFIER].noise, count);
    lw_lab_claim(lab, rectifier > 0.75,
                 "There the rectifiers denoise little after their first layer",
                 "%s; the first layer does %.0f%% of it",
                 lw_profile_chain(lab, found[RECTIFIER].noise, count, 3), 100 * rectifier);
    return LW_OK;
}

const lw_experiment lw_experiment_layerwise_simplification = {
    "3.3", "Layer-wise simplification in backpropagation networks", "mnist", run};
