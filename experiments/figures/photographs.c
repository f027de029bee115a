/* The tutorial's learners of real values, on whitened patches of photographs. */
#include "experiments/data/photographs.h"
#include "experiments/training.h"

enum { MCRBM, MPOT, SSRBM, GAUSSIAN, DENSITIES, SIDE = 8, PIXELS = SIDE * SIDE };
enum { SPARSE = GAUSSIAN };

static const struct {
    const char *name, *kind, *words;
} densities[DENSITIES] = {
    {"mcRBM", "mcrbm", "hidden=48 mean-units=16 leaps=10"},
    {"mPoT", "mpot", "hidden=48 mean-units=16 leaps=10"},
    {"ssRBM", "ssrbm", "hidden=64"},
    {"Gaussian RBM", "gaussian-rbm", "hidden=64"},
};

#define BETTER(model)                                                                              \
    {                                                                                              \
        "Modelling the covariance lets " model " describe patches better than a Gaussian RBM",     \
            "its lead in the test log-likelihood, in nats a pixel, " model, LW_CLEAR_CHANGE        \
    }

static const lw_claim claims[] = {
    [MCRBM] = BETTER("the mcRBM"),
    [MPOT] = BETTER("mPoT"),
    [SSRBM] = BETTER("the ssRBM"),
    [SPARSE] = {"A patch is the sum of a few learned filters",
                "fall in sparse coding's objective on test patches, from the first filters to the "
                "learned ones",
                LW_CLEAR_CHANGE},
    {0},
};

static lw_status show_filters(lw_replicate *rep, const lw_model *model, const char *title,
                              lw_error *err) {
    lw_result *result;
    lw_matrix filters;
    if (!rep->shown) return LW_OK;
    LW_TRY(lw_model_inspect(model, NULL, &result, err));
    LW_TRY(lw_rep_own_result(rep, result, err));
    LW_TRY(lw_array_to_matrix(
        lw_layers_array(result->arrays, lw_layers_find(result->arrays, "filters")), LW_FLOAT32,
        &rep->pool, &filters, err));
    lw_figure figure = {title, .width = 260, .height = 300};
    lw_figure_images(&figure, filters, SIDE, SIDE, 0, 0, 0);
    lw_rep_figure(rep, &figure);
    return LW_OK;
}

static lw_status train(lw_replicate *rep, const lw_array *pictures, const char *kind,
                       const char *words, lw_model **model, lw_error *err) {
    return lw_rep_train(rep, kind, &(lw_train_config){pictures}, model, NULL, err,
                        "patch=%d patches=%d whiten batch=50 steps=%d %s", SIDE,
                        rep->quick ? 500 : 50000, rep->quick ? 5 : 4000, words);
}

/* The objective is the error of the reconstruction plus the code's L1 norm. */
static lw_status measure_sparsity(lw_replicate *rep, const lw_array *pictures, const lw_array *test,
                                  lw_error *err) {
    lw_model *models[2];
    lw_model_scores scores[2];
    for (int learned = 0; learned < 2; learned++) {
        LW_TRY(train(rep, pictures, "sparse-coding",
                     learned && !rep->quick ? "hidden=128 steps=500" : "hidden=128 steps=1",
                     &models[learned], err));
        LW_TRY(lw_rep_score(rep, models[learned], test, NULL, &scores[learned], err, " "));
    }
    lw_rep_claim(rep, SPARSE, lw_fall(scores[0].objective, scores[1].objective));
    return show_filters(rep, models[1], "Sparse coding", err);
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_array *pictures, *test;
    double nats[DENSITIES];
    LW_TRY(lw_rep_photographs(rep, rep->quick ? 10 : 400, &pictures, &test, err));
    for (int m = 0; m < DENSITIES; m++) {
        lw_model *model;
        lw_model_scores scores;
        int used = rep->control ? GAUSSIAN : m;
        LW_TRY(train(rep, pictures, densities[used].kind, densities[used].words, &model, err));
        LW_TRY(lw_rep_score(rep, model, test, NULL, &scores, err, "runs=20 steps=%d",
                            rep->quick || rep->control ? 20 : 1000));
        nats[m] = scores.log_likelihood / PIXELS;
        lw_rep_numbers(rep, (double[]){scores.log_likelihood, scores.reverse_log_likelihood}, 2,
                       "%s: log-likelihood, forward and reverse", densities[m].name);
        LW_TRY(show_filters(rep, model, densities[m].name, err));
    }
    for (int m = 0; m < GAUSSIAN; m++) lw_rep_claim(rep, m, nats[m] - nats[GAUSSIAN]);
    return measure_sparsity(rep, pictures, test, err);
}

const lw_experiment lw_experiment_photographs = {
    "photographs",
    "Gated models and sparse coding on patches of photographs",
    "clothing",
    run,
    claims,
    LW_UNTRAINED,
    "The models are untrained, and none has gates.",
    .size = "50000 patches of 8 × 8 from 200 photographs, and 200 others to test on; 64 units, "
            "4000 updates.",
    .settings = "Photographs of clothing take the place of the tutorial's. Likelihoods are by "
                "annealing, and no learner is tuned."};
