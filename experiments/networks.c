#include "experiments/networks.h"

#include <string.h>

enum { BOUNDARY = 1000, QUICK_BOUNDARY = 300, STEPS = 100000, QUICK_STEPS = 500, SHOWN_RANK = 300 };

static const double FITTED = 0.025;

/* The input and the hidden layers, but for those whose names start with `skipped`. */
static lw_status hidden_layers(lw_replicate *rep, const lw_model *model, const lw_array *inputs,
                               const char *skipped, lw_layers **layers, lw_error *err) {
    const lw_layers *all;
    LW_TRY(lw_rep_own_layers(rep, *layers = lw_layers_create(), err));
    LW_TRY(lw_rep_encode(rep, model, inputs, &all, err, " "));
    for (int64_t i = 0; i < all->count - 1; i++)
        if (!skipped || strncmp(all->items[i].name, skipped, strlen(skipped)) != 0)
            LW_TRY(lw_layers_add(*layers, all->items[i].name, all->items[i].array, err));
    return LW_OK;
}

lw_status lw_profile_network(lw_replicate *rep, const lw_model *model, const lw_mnist *mnist,
                             const char *name, lw_layer_profile *profile, lw_error *err) {
    int64_t owned = rep->owned_count;
    lw_layers *layers;
    lw_model_scores scores;
    LW_TRY(lw_rep_score(rep, model, mnist->test, mnist->test_labels, &scores, err, " "));
    LW_TRY(hidden_layers(rep, model, mnist->test, NULL, &layers, err));
    LW_TRY(lw_rep_analyze(rep, layers, mnist->test_labels, profile, err, "boundary=%d",
                          rep->quick ? QUICK_BOUNDARY : BOUNDARY));
    lw_by_layer errors = lw_profile_errors(profile, 10);
    lw_rep_numbers(rep, errors.values, profile->count, "%s: e(10)", name);
    lw_rep_numbers(rep, profile->noise, profile->count, "%s: noise", name);
    lw_rep_numbers(rep, profile->components, profile->count, "%s: components", name);
    lw_rep_number(rep, scores.error, "%s: test error", name);
    lw_rep_curves(rep, profile, SHOWN_RANK, name);
    lw_rep_release(rep, owned);
    return LW_OK;
}

lw_status lw_profile_thesis_mlp(lw_replicate *rep, const lw_mnist *mnist, const char *name,
                                const char *words, lw_layer_profile *profile, lw_error *err) {
    lw_model *model;
    LW_TRY(lw_rep_train_cached(
        rep, "mlp", "mlp", &(lw_train_config){mnist->train, mnist->train_labels}, &model, NULL, err,
        "recipe=thesis activation=wide-tanh scale=unit hidden=100,50,25 steps=%d %s",
        rep->quick ? QUICK_STEPS : STEPS, words));
    return lw_profile_network(rep, model, mnist, name, profile, err);
}

lw_status lw_rep_few_digits(lw_replicate *rep, lw_mnist *mnist, lw_error *err) {
    int64_t learned = rep->quick ? 500 : 10000, analysed = rep->quick ? 200 : 2000;
    LW_TRY(lw_rep_mnist(rep, mnist, err));
    LW_TRY(lw_rep_rows(rep, mnist->train, NULL, learned, &mnist->train, err));
    LW_TRY(lw_rep_rows(rep, mnist->train_labels, NULL, learned, &mnist->train_labels, err));
    LW_TRY(lw_rep_rows(rep, mnist->test, NULL, analysed, &mnist->test, err));
    return lw_rep_rows(rep, mnist->test_labels, NULL, analysed, &mnist->test_labels, err);
}

typedef struct {
    lw_replicate *rep;
    const lw_mnist *mnist;
} monitor_state;

static lw_status stop_when_fitted(void *user, const lw_model *model, lw_history *history,
                                  lw_error *err) {
    const monitor_state *state = user;
    lw_model_scores scores;
    LW_TRY(lw_rep_score(state->rep, model, state->mnist->train, state->mnist->train_labels, &scores,
                        err, " "));
    history->stop = scores.error <= FITTED;
    return LW_OK;
}

lw_status lw_logistic_errors(lw_replicate *rep, const lw_mnist *mnist, const char *kind,
                             const lw_model *init, const char *words, lw_by_layer *errors,
                             lw_error *err) {
    int64_t owned = rep->owned_count;
    monitor_state state = {rep, mnist};
    lw_train_config config = {mnist->train, mnist->train_labels, init, .user = &state,
                              .monitor = stop_when_fitted};
    lw_model *model;
    lw_layers *layers;
    lw_layer_profile profile;
    LW_TRY(lw_rep_train_cached(rep, "fitted", kind, &config, &model, NULL, err,
                               "optimizer=sgd rate=1 schedule=constant batch=20 weights=normal "
                               "scale-derivatives dropout=0 steps=%d log-every=500 %s %s",
                               rep->quick ? 20 : 10000, init ? "" : "activation=tanh scale=global",
                               words));
    LW_TRY(hidden_layers(rep, model, mnist->test, "conv", &layers, err));
    LW_TRY(lw_rep_analyze(rep, layers, mnist->test_labels, &profile, err,
                          "samples=all repeats=1 rank=10 measures=logistic"));
    errors->count = profile.count;
    memcpy(errors->values, profile.logistic_error, sizeof errors->values);
    lw_rep_release(rep, owned);
    return LW_OK;
}
