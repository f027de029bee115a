/* Figure 4.17: centring gives a DBM a better top layer. */
#include "experiments/boltzmann/centring.h"
#include "kernel/kpca.h"

/* The first nine models are the grid of biases and fixed offsets. */
enum { UNCENTRED = 2, GRID = 9, RECENTRED = GRID, MODELS, CLASSES = 10 };
enum { FIXED_OFFSETS, MOVING_OFFSETS };

static const lw_claim claims[] = {
    [FIXED_OFFSETS] = {"Centred DBMs keep the top layer's noise low, and the others do not",
                       "fall in the mean noise", LW_CLEAR_CHANGE},
    [MOVING_OFFSETS] = {"So does the continuously recentred one",
                        "fall from the mean noise of the uncentred", LW_CLEAR_CHANGE},
    {0},
};

typedef struct {
    const char *name; /* NULL if it was left out */
    bool centred;
    lw_model *model;
    const lw_array *top;
    lw_layer_profile profile;
} variant;

static lw_status train(lw_replicate *rep, const lw_image_set *set, int index, variant *c,
                       lw_error *err) {
    int bias = index < GRID ? index / 3 * 2 - 2 : -2, logit = index < GRID ? index % 3 * 2 - 2 : -2;
    if (!rep->full && bias * logit == 0) return LW_OK;
    c->centred = bias == logit;
    c->name = index < GRID ? lw_rep_text(rep, "bias%+d-offset%+d", bias, logit) : "recentred";
    LW_TRY(lw_rep_train_cached(rep, c->name, "dbm", &(lw_train_config){set->train}, &c->model, NULL,
                               err, LW_SMALL_DBM_RECIPE " hidden=%s hidden-bias=%d steps=%d %s",
                               rep->quick ? "20,10" : "200,25", bias,
                               rep->quick  ? 40
                               : rep->full ? 100000
                                           : 12000,
                               index < GRID ? lw_rep_text(rep, "offset=%.4f", 1 / (1 + exp(-logit)))
                                            : ""));
    return lw_profile_top(rep, set, c->model, &c->top, &c->profile, err);
}

static void draw_components(lw_replicate *rep, const char *name, const lw_kpca *pca,
                            lw_matrix labels) {
    static const char *const digits[CLASSES] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
    lw_figure figure = {.title = lw_pool_format(&rep->pool, "%s: PCA of the top layer", name),
                        .x = {.bare = true},
                        .y = {.bare = true}};
    int64_t rows = pca->vectors.columns;
    double *x = LW_NEW(&figure.pool, double, rows), *y = LW_NEW(&figure.pool, double, rows);
    for (int digit = 0; x && y && digit < CLASSES; digit++) {
        int64_t count = 0;
        for (int64_t i = 0; i < rows; i++) {
            if (lw_matrix_get(labels, i, 0) != digit) continue;
            x[count] = lw_matrix_get(pca->vectors, 0, i);
            y[count++] = lw_matrix_get(pca->vectors, 1, i);
        }
        lw_figure_add(&figure, (lw_series){digits[digit], LW_POINTS, count, x, y});
    }
    lw_rep_figure(rep, &figure);
}

static lw_status show_top(lw_replicate *rep, const lw_image_set *set, const variant *c,
                          lw_error *err) {
    lw_matrix labels;
    LW_TRY(lw_array_to_matrix(set->test_labels, LW_FLOAT32, &rep->pool, &labels, err));
    int64_t *rows = LW_NEW(&rep->pool, int64_t, c->top->rows);
    if (!rows) return lw_fail_memory(err);
    for (int64_t i = 0; i < c->top->rows; i++) rows[i] = i;
    lw_cells cells;
    lw_kpca pca = {0};
    LW_TRY(lw_cells_open(&cells, c->top, err));
    lw_sample sample = {&cells,         c->name, rows, c->top->rows, .kernel = LW_KERNEL_LINEAR,
                        .centred = true};
    lw_status status =
        lw_kpca_fit(&sample, &(lw_kpca_request){2, 0.5, LW_FLOAT64, true}, &pca, err);
    if (status == LW_OK) draw_components(rep, c->name, &pca, labels);
    lw_kpca_free(&pca);
    lw_cells_close(&cells);
    double locality;
    return status == LW_OK ? lw_rep_filters(rep, c->model, 2, c->name, &locality, err) : status;
}

static void add_curve(lw_figure *figure, const lw_layer_profile *profile, lw_series style) {
    style.count = LW_MIN(100, profile->rank) + 1;
    style.y = profile->curves[0];
    lw_figure_add(figure, style);
}

static lw_status draw(lw_replicate *rep, const lw_image_set *set, const variant *all,
                      lw_error *err) {
    lw_layer_profile input;
    LW_TRY(lw_profile_top(rep, set, NULL, NULL, &input, err));
    lw_rep_number(rep, input.noise[0], "noise of the input");
    lw_figure figure = {
        "The top layer",
        "In a name, the offset is the x of sigmoid(x). Dashed lines are not centred.",
        .x = {"dimensions d"}, .y = {"error e(d)", .high = 1}};
    add_curve(&figure, &input, (lw_series){"input", LW_LINE});
    for (int k = 0; k < MODELS; k++) {
        if (!all[k].name) continue;
        add_curve(&figure, &all[k].profile,
                  (lw_series){all[k].name, LW_LINE, .dashed = !all[k].centred});
        lw_rep_number(rep, all[k].profile.noise[0], "noise of %s", all[k].name);
    }
    lw_rep_figure(rep, &figure);
    LW_TRY(show_top(rep, set, &all[RECENTRED], err));
    return show_top(rep, set, &all[UNCENTRED], err);
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_image_set set;
    variant all[MODELS] = {0};
    lw_moments centred = {0}, uncentred = {0};
    LW_TRY(lw_rep_image_set(rep, LW_DIGITS, &set, err));
    for (int k = 0; k < MODELS; k++) LW_TRY(train(rep, &set, k, &all[k], err));
    for (int k = 0; k < GRID; k++)
        if (all[k].name)
            lw_moments_add(all[k].centred ? &centred : &uncentred, all[k].profile.noise[0]);
    lw_rep_claim(rep, FIXED_OFFSETS, lw_fall(uncentred.mean, centred.mean));
    lw_rep_claim(rep, MOVING_OFFSETS, lw_fall(uncentred.mean, all[RECENTRED].profile.noise[0]));
    return rep->shown ? draw(rep, &set, all, err) : LW_OK;
}

const lw_experiment lw_experiment_centred_dbm = {
    "4.17",
    "Centring gives a DBM a better top layer",
    "mnist",
    run,
    claims,
    LW_UNTRAINED,
    .size = "The thesis's 200-25 units; the four corners of its grid of biases and offsets; 12000 "
            "updates.",
    .full_size = "The thesis's 200-25 units and its whole grid; 100000 updates.",
    .settings =
        "The rates of 0.005, the batch of 25 and the 5 sweeps are those of the author's code."};
