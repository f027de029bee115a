/* Figure 3.7: three kinds of learning noise against a quiet baseline. */
#include "experiments/profiles.h"

static const struct {
    const char *name, *words, *claim;
} sources[] = {
    {"Single examples", "batch=1", "Gradient noise moves discrimination into the first layer"},
    {"Units offset by 3", "unit-offset=3",
     "Update noise moves discrimination into the first layer"},
    {"Noisy derivatives", "output-noise=1",
     "Injected noise moves discrimination into the first layer"},
};

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_mnist mnist;
    lw_profile quiet, noisy;
    LW_TRY(lw_lab_mnist(lab, &mnist, err));
    LW_TRY(lw_profile_mlp(lab, &mnist, "Baseline", "", &quiet, err));
    double usual = lw_profile_earliness(quiet.e10, quiet.count);
    for (int i = 0; i < LW_COUNT(sources); i++) {
        LW_TRY(lw_profile_mlp(lab, &mnist, sources[i].name, sources[i].words, &noisy, err));
        double early = lw_profile_earliness(noisy.e10, noisy.count);
        lw_lab_claim(lab, early > usual && noisy.e10[1] < quiet.e10[1], sources[i].claim,
                     "e(10) %s, %.0f%% of the fall in the first layer; without noise %s, %.0f%%",
                     lw_profile_chain(lab, noisy.e10, noisy.count, 2), 100 * early,
                     lw_profile_chain(lab, quiet.e10, quiet.count, 2), 100 * usual);
    }
    return LW_OK;
}

const lw_experiment lw_experiment_learning_noise = {
    "3.7", "Learning noise and early discrimination", "mnist", run};
