/* The convolutional network: convolution and pooling by turns, then dense layers. */
#include <math.h>

#include "model/network/network.h"

#define AT(member) offsetof(lw_network, member)

enum { SMALL_IMAGE = 20, EPOCHS = 8, FEWEST_STEPS = 1000 };

static const lw_setting table[] = {
    {"channels", LW_SET_INTEGERS, AT(channels), "N,N,...", "16,32", "maps of each convolution", 1,
     1e5},
    {"kernel", LW_SET_INTEGER, AT(kernel), "N", NULL,
     "side of its window (default: 5, or 3 for images under 20 pixels)", 1, 1e4},
    {"padding", LW_SET_CHOICE, AT(padding), "none|same", NULL,
     "margins of zeros (default: only for images under 20 pixels, or over two convolutions)"},
    {"pool", LW_SET_INTEGER, AT(pool), "N", "2", "side of the pooling window, or 1 for none", 1,
     1e4},
    {"pooling", LW_SET_CHOICE, AT(pooling), "max|mean", "max", "what pooling takes"},
    {"hidden", LW_SET_INTEGERS, AT(hidden), "N,N,...", "128",
     "units in each dense layer, or 0 for none", 0, 1e8},
    {"network", LW_SET_GROUP, .group = lw_network_table},
    {0},
};

static lw_status prepare(lw_model *model, lw_training *training, lw_error *err) {
    lw_network *net = model->own;
    lw_picture picture = model->picture;
    bool small = LW_MAX(picture.height, picture.width) < SMALL_IMAGE;
    LW_TRY(lw_network_prepare(model, training, err));
    if (net->kernel == LW_UNSET) net->kernel = small ? 3 : 5;
    if (net->padding < 0) net->padding = small || net->channels.count > 2;
    double epoch = (double)training->loader->rows / (double)model->loop.batch;
    if (isnan(model->loop.epochs)) model->loop.epochs = fmax(EPOCHS, FEWEST_STEPS / fmax(1, epoch));
    if (model->input.shape.count != 2)
        lw_result_note(
            training->result,
            "each row was read as %lld × %lld pixels of %lld channel%s; --shape says otherwise",
            (long long)picture.height, (long long)picture.width, (long long)picture.channels,
            picture.channels == 1 ? "" : "s");
    return LW_OK;
}

const lw_model_kind lw_kind_cnn = {
    .name = "cnn",
    .summary = "A convolutional network, for images or signals",
    .example = "layerwise train cnn --inputs images.npy --labels y.npy --out cnn.safetensors",
    .rank = 2,
    .table = table,
    .defaults = (const char *const[]){"scale", "global", "dropout", "0.2", NULL},
    .prepare = prepare,
    LW_NETWORK_HOOKS,
};
