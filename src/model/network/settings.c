/* A network's settings, and the defaults that follow from others. */
#include <math.h>

#include "model/network/network.h"

#define AT(member) offsetof(lw_network, member)

enum { RECIPE_THESIS = 1 };

static const double ADAM_RATE = 2e-3, SGD_RATE = 0.05;

const lw_setting lw_network_table[] = {
    {"activation", LW_SET_CHOICE, AT(activation), "linear|sigmoid|tanh|relu|softsign|wide-tanh",
     "relu", "of the hidden units; wide-tanh is 1.5 tanh(x/1.5)"},
    {"weights", LW_SET_CHOICE, AT(initialisation), "he|glorot|normal|uniform", NULL,
     "initial weights (default: he for relu, else glorot)"},
    {"zero-output", LW_SET_SWITCH, AT(zero_output), NULL, NULL, "start the last layer at zero"},
    LW_GROUP(lw_network, optimizer, lw_optimizer_table),
    {"dropout", LW_SET_REAL, AT(dropout), "SHARE", "0",
     "hidden inputs of dense layers that each step leaves out", 0, 0.95},
    {"recipe", LW_SET_CHOICE, AT(recipe), "modern|thesis", "modern",
     "thesis: centred sigmoids, scaled derivatives, sgd at a constant 0.1, batch 25"},
    {"center", LW_SET_SWITCH, AT(center), NULL, NULL,
     "subtract a running mean from the inputs of each dense layer"},
    {"no-center", LW_SET_SWITCH, AT(no_center), NULL, NULL, "do not centre, whatever the recipe"},
    {"center-rate", LW_SET_REAL, AT(center_rate), "R", "0.01", "how fast the running mean follows",
     0, 1},
    {"scale-derivatives", LW_SET_SWITCH, AT(scale_derivatives), NULL, NULL,
     "for m inputs and n outputs, scale derivatives by sqrt(m/n) and updates by 1/sqrt(m)"},
    {"no-scale-derivatives", LW_SET_SWITCH, AT(no_scale_derivatives), NULL, NULL,
     "do not scale them, whatever the recipe"},
    {"unit-offset", LW_SET_REAL, AT(unit_offset), "X", "0",
     "add this to the hidden units, which conditions learning badly"},
    {"output-noise", LW_SET_REAL, AT(output_noise), "SD", "0",
     "Gaussian noise on the output's derivatives", 0, INFINITY},
    {0},
};

const lw_setting lw_network_facts[] = {
    {"inherited-units", LW_SET_INTEGERS, AT(inherited_units), "N,N,..."},
    {0},
};

/* Sets those options of a list of pairs that the user has not. */
static lw_status prefer(lw_model *model, const char *const *pairs, lw_error *err) {
    for (; *pairs; pairs += 2) {
        if (lw_options_find(model->options, pairs[0])) continue;
        lw_setting alone[2] = {*lw_settings_find(model->table, pairs[0])};
        alone[0].fallback = pairs[1];
        LW_TRY(lw_settings_parse(alone, NULL, model, err));
    }
    return LW_OK;
}

/* The inherited layers keep their own units, which the facts record. */
static lw_status inherit_shape(lw_model *model, lw_training *training, lw_error *err) {
    lw_network *net = model->own;
    const lw_model *init = training->init;
    lw_stack stack = {0};
    if (!init->kind->stack)
        return lw_fail(err, LW_ERR_DATA,
                       "this %s model has no feed-forward layers for --init to take",
                       init->kind->name);
    LW_TRY(init->kind->stack(init, &training->pool, &stack, err));
    bool given = lw_options_find(model->options, "hidden");
    if (!given) net->hidden.count = stack.count;

    for (int i = 0; i < LW_MIN(stack.count, net->hidden.count); i++) {
        double width = (double)stack.layers[i].weights.columns;
        if (given && net->hidden.values[i] != width)
            return lw_fail(err, LW_ERR_DATA,
                           "layer %d of the model of --init has %.0f units, not %.0f; leave out "
                           "--hidden to take its shape",
                           i + 1, width, net->hidden.values[i]);
        net->hidden.values[i] = width;
        net->inherited_units.values[net->inherited_units.count++] = stack.layers[i].units;
        if (stack.layers[i].units != LW_ACTIVATION_LINEAR &&
            !lw_options_find(model->options, "activation"))
            net->activation = stack.layers[i].units;
    }
    return LW_OK;
}

lw_status lw_network_prepare(lw_model *model, lw_training *training, lw_error *err) {
    static const char *const thesis[] = {"activation", "sigmoid",   "weights",
                                         "normal",     "optimizer", "sgd",
                                         "center",     "true",      "scale-derivatives",
                                         "true",       "rate",      "0.1",
                                         "schedule",   "constant",  "batch",
                                         "25",         NULL};
    lw_network *net = model->own;
    if (net->center && net->no_center)
        return lw_fail(err, LW_ERR_ARGUMENT, "give --center or --no-center, not both");
    if (net->scale_derivatives && net->no_scale_derivatives)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "give --scale-derivatives or --no-scale-derivatives, not both");
    if (net->recipe == RECIPE_THESIS) LW_TRY(prefer(model, thesis, err));
    if (net->no_center) net->center = false;
    if (net->no_scale_derivatives) net->scale_derivatives = false;
    if (training->init) LW_TRY(inherit_shape(model, training, err));
    if (net->initialisation < 0)
        net->initialisation = net->activation == LW_ACTIVATION_RELU ? LW_HE : LW_GLOROT;
    if (isnan(model->loop.rate))
        model->loop.rate = net->optimizer.method == LW_ADAM ? ADAM_RATE : SGD_RATE;
    return LW_OK;
}
