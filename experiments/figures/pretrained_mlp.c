/* The pretrained MLP of figure 3.8, against the same network from a random start. */
#include "experiments/networks.h"

static const lw_claim claims[] = {
    {"The pretrained MLP discriminates later",
     "fall in the first layer's logistic e(10), from it to the plain MLP", LW_CLEAR_CHANGE},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    const char *hidden = lw_rep_text(rep, "hidden=%d,%d", lw_widest_mlp(rep), lw_widest_mlp(rep));
    lw_mnist mnist;
    lw_model *stack = NULL;
    lw_by_layer plain, pretrained;
    LW_TRY(lw_rep_few_digits(rep, &mnist, err));
    LW_TRY(lw_logistic_errors(rep, &mnist, "mlp", NULL, hidden, &plain, err));
    if (rep->control)
        hidden = lw_rep_text(rep, "%s seed=%lld", hidden, lw_rep_other_seed(rep));
    else
        LW_TRY(lw_rep_train_cached(
            rep, "pretraining", "stacked-rbm", &(lw_train_config){mnist.train}, &stack, NULL, err,
            "%s method=cd batch=50 rate=0.1 hidden-bias=-2 epochs=5", hidden));
    LW_TRY(lw_logistic_errors(rep, &mnist, "mlp", stack, hidden, &pretrained, err));
    lw_figure figure = lw_layer_figure("Error in ten dimensions", "logistic e(10)");
    figure.x.count = plain.count;
    lw_rep_add_layers(rep, &figure, "MLP", plain);
    lw_rep_add_layers(rep, &figure, "pretrained MLP", pretrained);
    lw_rep_figure(rep, &figure);
    lw_rep_claim(rep, 0, lw_fall(pretrained.values[1], plain.values[1]));
    return LW_OK;
}

const lw_experiment lw_experiment_pretrained_mlp = {
    "3.8-pretrained",
    "A pretrained MLP discriminates later",
    "mnist",
    run,
    claims,
    LW_SWITCHED_OFF,
    "The second network starts at random too.",
    .size = "A quarter of the thesis's units: 400-400.",
    .full_size = "The thesis's: 1600-1600.",
    .settings = "The RBMs have 5 epochs of CD-1, and the network keeps their logistic units. The "
                "rest is as in 3.8."};
