/* Centring gives a DBM a better top layer. */
#include <math.h>

#include "experiments/boltzmann/centring.h"
#include "kernel/kpca.h"

enum { STEPS = 12000, FIXED = 9, RECENTRED = FIXED, UNCENTRED, MODELS, CLASSES = 10 };

typedef struct {
    const char *name;
    bool centred;
    lw_trained trained;
    const lw_array *top;
    const json_t *figures;
} candidate;

static lw_status train(lw_lab *lab, const lw_corpus *corpus, int index, candidate *c,
                       lw_error *err) {
    int bias = index < FIXED ? index / 3 * 2 - 2 : -2, logit = index % 3 * 2 - 2;
    c->centred = index < FIXED ? bias == logit : index == RECENTRED;
    c->name = index < FIXED ? lw_pool_format(&lab->pool, "bias%+d-offset%+d", bias, logit)
              : c->centred  ? "recentred"
                            : "uncentred";
    const char *offsets = index < FIXED
                              ? lw_pool_format(&lab->pool, "offset=%.4f", 1 / (1 + exp(-logit)))
                          : c->centred ? "offset-rate=0.005"
                                       : "no-center";
    if (lab->pool.failed) return lw_fail_memory(err);
    const char *words =
        lw_pool_format(&lab->pool,
                       "hidden=%s hidden-bias=%d %s steps=%d shape=28,28 batch=25 rate=0.005 "
                       "schedule=constant weight-scale=0 binarize=sample",
                       lab->quick ? "20,10" : "200,25", bias, offsets, lab->quick ? 40 : STEPS);
    if (!words) return lw_fail_memory(err);
    LW_TRY(lw_zoo_train(lab, c->name, "dbm", &(lw_train_config){corpus->train}, words, &c->trained,
                        err));
    return lw_centring_analyze_top(lab, corpus, c->trained.model, &c->top, &c->figures, err);
}

static void draw_components(lw_lab *lab, const char *name, const lw_kpca *pca, lw_matrix labels) {
    static const char *const digits[CLASSES] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
    lw_figure figure = {.title = lw_pool_format(&lab->pool, "%s: PCA of the top layer", name),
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
    lw_lab_figure(lab, &figure);
}

static lw_status show_top(lw_lab *lab, const lw_corpus *corpus, const candidate *c, lw_error *err) {
    lw_matrix labels;
    LW_TRY(lw_array_to_matrix(corpus->test_labels, LW_FLOAT32, &lab->pool, &labels, err));
    int64_t *rows = LW_NEW(&lab->pool, int64_t, c->top->rows);
    if (!rows) return lw_fail_memory(err);
    for (int64_t i = 0; i < c->top->rows; i++) rows[i] = i;
    lw_cells cells;
    lw_kpca pca = {0};
    LW_TRY(lw_cells_open(&cells, c->top, err));
    lw_sample sample = {&cells,         c->name, rows, c->top->rows, .kernel = LW_KERNEL_LINEAR,
                        .centred = true};
    lw_status status =
        lw_kpca_fit(&sample, &(lw_kpca_request){2, 0.5, LW_FLOAT64, true}, &pca, err);
    if (status == LW_OK) draw_components(lab, c->name, &pca, labels);
    lw_kpca_free(&pca);
    lw_cells_close(&cells);
    double locality;
    return status == LW_OK ? lw_zoo_filters(lab, c->trained.model, 2, c->name, &locality, err)
                           : status;
}

static void add_curve(lw_figure *figure, const json_t *figures, lw_series style) {
    const json_t *curve = json_object_get(figures, "curve");
    style.count = LW_MIN(101, (int64_t)json_array_size(curve));
    style.y = lw_figure_numbers(figure, curve, NULL);
    lw_figure_add(figure, style);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_corpus corpus;
    candidate all[MODELS];
    double noise[MODELS], means[2] = {0}, counts[2] = {0};
    LW_TRY(lw_corpus_read(lab, LW_DIGITS, &corpus, err));
    lw_page_paragraph(
        lab->page,
        "In a name, the offset is given as the x of sigmoid(x). Dashed lines are not centred.");
    for (int k = 0; k < MODELS; k++) LW_TRY(train(lab, &corpus, k, &all[k], err));
    const json_t *input;
    LW_TRY(lw_centring_analyze(lab, &corpus, corpus.test, &input, err));
    lw_lab_number(lab, lw_json_get(input, "noise"), "noise of the input");
    lw_lab_number(lab, lw_json_get(input, "estimated_error"), "estimated error of the input");
    lw_figure figure = {
        .title = "The top layer", .x = {"dimensions d"}, .y = {"error e(d)", .high = 1}};
    add_curve(&figure, input, (lw_series){"input", LW_LINE});
    for (int k = 0; k < MODELS; k++) {
        add_curve(&figure, all[k].figures,
                  (lw_series){all[k].name, LW_LINE, .dashed = !all[k].centred});
        noise[k] = lw_json_get(all[k].figures, "noise");
        means[all[k].centred] += noise[k];
        counts[all[k].centred]++;
        lw_lab_number(lab, noise[k], "noise of %s", all[k].name);
        lw_lab_number(lab, lw_json_get(all[k].figures, "estimated_error"), "estimated error of %s",
                      all[k].name);
    }
    lw_lab_figure(lab, &figure);
    LW_TRY(show_top(lab, &corpus, &all[RECENTRED], err));
    LW_TRY(show_top(lab, &corpus, &all[UNCENTRED], err));
    lw_lab_claim(lab, noise[RECENTRED] < noise[UNCENTRED],
                 "the centred DBM's top layer beats the uncentred one's", "noise %.3f against %.3f",
                 noise[RECENTRED], noise[UNCENTRED]);
    lw_lab_claim(lab, means[1] / counts[1] < means[0] / counts[0],
                 "so it is over all biases and offsets", "mean noise %.3f against %.3f",
                 means[1] / counts[1], means[0] / counts[0]);
    return LW_OK;
}

const lw_experiment lw_experiment_centred_dbm = {"4.17", "Centring gives a DBM a better top layer",
                                                 "mnist", run};
