#include "experiments/profiles.h"

enum { BOUNDARY = 1000, QUICK_BOUNDARY = 300, STEPS = 100000, QUICK_STEPS = 500, SHOWN_RANK = 300 };

static void record(lw_lab *lab, const lw_result *analysis, const char *name, lw_profile *profile) {
    profile->count = LW_MIN(LW_PROFILE_LAYERS, (int)lw_result_number(analysis, "layers") - 1);
    for (int i = 0; i < profile->count; i++) {
        profile->e10[i] = lw_result_number(analysis, "layers/%d/curve/10", i);
        profile->noise[i] = lw_result_number(analysis, "layers/%d/noise", i);
        profile->components[i] = lw_result_number(analysis, "layers/%d/components", i);
    }
    lw_lab_json(lab, lw_json_reals(profile->e10, profile->count), "%s: e(10)", name);
    lw_lab_json(lab, lw_json_reals(profile->noise, profile->count), "%s: noise", name);
    lw_lab_json(lab, lw_json_reals(profile->components, profile->count), "%s: components", name);
    lw_lab_number(lab, profile->test_error, "%s: test error", name);
    lw_lab_curves(lab, analysis, SHOWN_RANK, name);
}

lw_status lw_profile_model(lw_lab *lab, const lw_model *model, const lw_mnist *mnist,
                           const char *name, lw_profile *profile, lw_error *err) {
    int64_t kept = lab->kept_count;
    const lw_layers *layers;
    lw_result *score, *analysis;
    LW_TRY(lw_lab_score(lab, model, mnist->test, mnist->test_labels, &score, err, " "));
    LW_TRY(lw_lab_encode(lab, model, mnist->test, &layers, err, " "));
    LW_TRY(lw_lab_analyze(lab, layers, mnist->test_labels, &analysis, err, "boundary=%d",
                          lab->quick ? QUICK_BOUNDARY : BOUNDARY));
    profile->test_error = lw_result_number(score, "error");
    record(lab, analysis, name, profile);
    lw_lab_release(lab, kept);
    return LW_OK;
}

lw_status lw_profile_mlp(lw_lab *lab, const lw_mnist *mnist, const char *name, const char *words,
                         lw_profile *profile, lw_error *err) {
    lw_model *model;
    LW_TRY(lw_lab_train(lab, "mlp", &(lw_train_config){mnist->train, mnist->train_labels}, &model,
                        NULL, err, "recipe=thesis scale=unit hidden=100,50,25 steps=%d %s",
                        lab->quick ? QUICK_STEPS : STEPS, words));
    return lw_profile_model(lab, model, mnist, name, profile, err);
}

const char *lw_profile_chain(lw_lab *lab, const double *values, int count, int decimals) {
    const char *chain = "";
    for (int i = 0; chain && i < count; i++)
        chain = lw_pool_format(&lab->pool, "%s%s%.*f", chain, i ? " → " : "", decimals, values[i]);
    return chain ? chain : "";
}

bool lw_profile_falls(const double *values, int count) {
    for (int i = 1; i < count; i++)
        if (!(values[i] < values[i - 1])) return false;
    return true;
}

double lw_profile_earliness(const double *values, int count) {
    return (values[0] - values[1]) / (values[0] - values[count - 1]);
}
