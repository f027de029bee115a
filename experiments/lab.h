/* What an experiment of `layerwise reproduce` declares, and what it works with. The file
 * experiments/figures/NAME.c defines lw_experiment_NAME, and the build lists them.
 *
 * Whatever the lab hands out is freed when the experiment ends, so an experiment is a row of
 * LW_TRY(...) with nothing to clean up. */
#ifndef LW_EXPERIMENTS_LAB_H
#define LW_EXPERIMENTS_LAB_H

#include <layerwise.h>

#include "model/train/train.h"
#include "report/page.h"

typedef struct {
    const char *data; /* the folder of --data, or NULL */
    const char *out;  /* the folder of --out, which exists */
    bool quick;       /* a few seconds at most, however little that shows */
    int64_t seed;
    lw_job *job;     /* for progress and Ctrl-C in the experiment's own loops */
    lw_page *page;   /* has its title; the claims are added at the end */
    json_t *numbers; /* an object, written to numbers.json */
    bool failed;     /* for lw_json_set and lw_json_add */
    lw_pool pool;

    json_t *claims;
    struct lw_kept *kept;
    int64_t kept_count, kept_capacity;
    bool lacks_data;
} lw_lab;

typedef struct {
    const char *name;  /* the figure or table in the thesis, "3.3" or "table-5.1"; or a word */
    const char *title; /* one line */
    const char *needs; /* the data sets, for `reproduce list`: "mnist"; NULL for none */
    lw_status (*run)(lw_lab *lab, lw_error *err);
} lw_experiment;

/* Records what the source claims, whether it held, and the figures that say so. */
void lw_lab_claim(lw_lab *lab, bool held, const char *claim, const char *evidence, ...)
    LW_PRINTF(4, 5);

/* Set a member of lab->numbers, named as for printf. The second takes over `value`. */
void lw_lab_number(lw_lab *lab, double value, const char *name, ...) LW_PRINTF(3, 4);
void lw_lab_json(lw_lab *lab, json_t *value, const char *name, ...) LW_PRINTF(3, 4);

/* Both put it on the page and in a file of its own, and free it. */
void lw_lab_figure(lw_lab *lab, lw_figure *figure);
void lw_lab_table(lw_lab *lab, lw_table *table, const char *name);

/* Options from words, "hidden=100,50 no-center", with the lab's seed and progress. Later words
 * replace earlier ones. */
lw_status lw_lab_options(lw_lab *lab, lw_options **options, lw_error *err, const char *words, ...)
    LW_PRINTF(4, 5);

/* The library's calls, with options as words. `record` may be NULL. */
lw_status lw_lab_train(lw_lab *lab, const char *kind, const lw_train_config *config,
                       lw_model **model, lw_result **record, lw_error *err, const char *words, ...)
    LW_PRINTF(7, 8);
lw_status lw_lab_encode(lw_lab *lab, const lw_model *model, const lw_array *inputs,
                        const lw_layers **layers, lw_error *err, const char *words, ...)
    LW_PRINTF(6, 7);
lw_status lw_lab_score(lw_lab *lab, const lw_model *model, const lw_array *inputs,
                       const lw_array *labels, lw_result **result, lw_error *err, const char *words,
                       ...) LW_PRINTF(7, 8);
lw_status lw_lab_analyze(lw_lab *lab, const lw_layers *layers, const lw_array *labels,
                         lw_result **result, lw_error *err, const char *words, ...) LW_PRINTF(6, 7);

/* Hand something else to the lab to free. On failure they free it at once. */
lw_status lw_lab_keep_array(lw_lab *lab, lw_array *array, lw_error *err);
lw_status lw_lab_keep_layers(lw_lab *lab, lw_layers *layers, lw_error *err);
lw_status lw_lab_keep_result(lw_lab *lab, lw_result *result, lw_error *err);
lw_status lw_lab_keep_model(lw_lab *lab, lw_model *model, lw_error *err);

/* Frees what was handed out since lab->kept_count was `count`: for a loop over large models. */
void lw_lab_release(lw_lab *lab, int64_t count);

/* Frees everything; for whoever set the lab up. */
void lw_lab_close(lw_lab *lab);

/* An array over a matrix's own memory; and the listed rows of an array, or its first `count`. */
lw_status lw_lab_wrap(lw_lab *lab, lw_matrix matrix, lw_array **array, lw_error *err);
lw_status lw_lab_rows(lw_lab *lab, const lw_array *array, const int64_t *rows, int64_t count,
                      lw_array **selection, lw_error *err);

/* The path of a file in the data folder. If it is not there, `reproduce all` skips the experiment.
 * The file may also be there without its ".gz". */
lw_status lw_lab_path(lw_lab *lab, const char *file, const char **path, lw_error *err);

/* An array of such a file; `key` may be NULL. */
lw_status lw_lab_read(lw_lab *lab, const char *file, const char *key, lw_array **array,
                      lw_error *err);

typedef struct {
    lw_array *train, *train_labels, *test, *test_labels; /* images are 28 × 28, in 8 bits */
} lw_mnist;

/* Under --quick, the first 2000 training and 1000 test images. */
lw_status lw_lab_mnist(lw_lab *lab, lw_mnist *mnist, lw_error *err);

/* The same, each image overlaid with an unrelated digit of lower contrast. */
lw_status lw_lab_mnist_noisy(lw_lab *lab, lw_mnist *mnist, lw_error *err);

/* One line for each layer of an analysis: e(d) against d, up to `rank`. */
void lw_lab_curves(lw_lab *lab, const lw_result *analysis, int64_t rank, const char *title);

#endif
