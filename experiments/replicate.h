/* A replicate is one run of an experiment: one seed, as it stands or as its control.
 *
 * Whatever its functions hand out is freed when the replicate ends, so an experiment is a row of
 * LW_TRY(...) with nothing to clean up. */
#ifndef LW_EXPERIMENTS_REPLICATE_H
#define LW_EXPERIMENTS_REPLICATE_H

#include "experiments/data/folder.h"
#include "experiments/experiment.h"
#include "model/train/train.h"
#include "report/page.h"

struct lw_replicate {
    lw_data_folder *data;
    const char *out;    /* the folder of --out, which exists */
    bool quick, full;   /* a second at most, however little that shows; the `full_size` */
    bool shown;         /* its page is kept, so it also does what only the figures need */
    lw_control control; /* LW_NO_CONTROL in the experiment itself */
    int64_t seed;
    lw_job *job; /* for progress and Ctrl-C in the experiment's own loops */
    lw_page *page;
    json_t *numbers; /* an object, written to numbers.json if the replicate is shown */
    bool failed;     /* memory ran out for those */
    lw_pool pool;

    bool measured[LW_MOST_CLAIMS];
    double values[LW_MOST_CLAIMS];
    struct lw_owned *owned;
    int64_t owned_count, owned_capacity;
};

/* Records the quantity of the experiment's claim with this index. A claim without one is not run.
 */
void lw_rep_claim(lw_replicate *rep, int claim, double value);

/* Set a member of rep->numbers, named as for printf. */
void lw_rep_number(lw_replicate *rep, double value, const char *name, ...) LW_PRINTF(3, 4);
void lw_rep_numbers(lw_replicate *rep, const double *values, int64_t count, const char *name, ...)
    LW_PRINTF(4, 5);

/* Both put it on the page and in a file of its own, and free it. */
void lw_rep_figure(lw_replicate *rep, lw_figure *figure);
void lw_rep_table(lw_replicate *rep, lw_table *table, const char *name);

/* As printf. Gives "" and sets rep->failed if memory runs out. */
const char *lw_rep_text(lw_replicate *rep, const char *format, ...) LW_PRINTF(2, 3);

/* In a function that takes `rep` and `format, ...`: declares `text`, which those spell. */
#define LW_REP_FORMAT(text, format)                                                                \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    const char *(text) = lw_rep_vtext(rep, format, arguments);                                     \
    va_end(arguments)
const char *lw_rep_vtext(lw_replicate *rep, const char *format, va_list arguments) LW_PRINTF(2, 0);

/* A number from `low` to `high` for a setting that the paper leaves open, by the seed. */
double lw_rep_draw(const lw_replicate *rep, const char *setting, double low, double high);

/* For a control that repeats one arm of a comparison: a seed that no replicate of this run has. A
 * quick run keeps its own, since one seed cannot average out the difference between two. */
static inline long long lw_rep_other_seed(const lw_replicate *rep) {
    return rep->quick ? rep->seed : rep->seed ^ (1LL << 40);
}

/* Options from words, "hidden=100,50 no-center", with the replicate's seed and progress. Later
 * words replace earlier ones, and "!epochs" takes an earlier one back. */
lw_status lw_rep_options(lw_replicate *rep, lw_options **options, lw_error *err, const char *words,
                         ...) LW_PRINTF(4, 5);

/* Hand something to the replicate to free. On failure they free it at once. */
lw_status lw_rep_own_array(lw_replicate *rep, lw_array *array, lw_error *err);
lw_status lw_rep_own_layers(lw_replicate *rep, lw_layers *layers, lw_error *err);
lw_status lw_rep_own_result(lw_replicate *rep, lw_result *result, lw_error *err);
lw_status lw_rep_own_model(lw_replicate *rep, lw_model *model, lw_error *err);

/* Frees what was handed over since rep->owned_count was `count`: for a loop over large models. */
void lw_rep_release(lw_replicate *rep, int64_t count);

/* Frees everything; for whoever set the replicate up. */
void lw_rep_close(lw_replicate *rep);

/* An array over a matrix's own memory; the listed rows of an array, or its first `count`; and all
 * its rows in an order that follows from the seed. */
lw_status lw_rep_wrap(lw_replicate *rep, lw_matrix matrix, lw_array **array, lw_error *err);
lw_status lw_rep_rows(lw_replicate *rep, const lw_array *array, const int64_t *rows, int64_t count,
                      lw_array **selection, lw_error *err);
lw_status lw_rep_shuffle(lw_replicate *rep, const lw_array *array, lw_array **shuffled,
                         lw_error *err);

/* Puts `count` numbers in such an order, in place. */
void lw_rep_shuffle_values(const lw_replicate *rep, double *values, int64_t count);

#endif
