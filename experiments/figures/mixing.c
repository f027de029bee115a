/* How well Gibbs sampling mixes, by the way an RBM was trained (Desjardins et al. 2010). */
#include "experiments/tutorial.h"

enum { CD, PCD, LARGE_RATE, TEMPERED, METHODS, CHAINS = 50, LEGS = 10, SHOWN = 4, LAG = 100 };

static const char *const names[METHODS] = {"CD-1", "PCD", "PCD, large rate", "tempered"};
static const char *const keys[METHODS] = {"cd", "pcd", "large_rate", "tempered"};
static const char *const recipes[METHODS] = {"method=cd", "method=pcd",
                                             "method=pcd rate=0.2 schedule=constant",
                                             "method=tempered temperatures=20 particles=10"};

typedef struct {
    lw_moments distance; /* of the last states from the nearest training digits */
    lw_moments memory;   /* the correlation of states one leg apart, in the second half */
    double classes;      /* how many the last states fall into, in effect */
} walk;

typedef struct {
    lw_digits digits;
    lw_matrix known, labels, starts[2], before, sheet;
    int sweeps; /* in a leg */
    walk walks[METHODS][2];
    lw_moments particles[METHODS]; /* their correlation LAG updates apart */
} study;

/* About the mean of all chains, so 0 where a chain's past tells nothing of it. */
static double correlation(lw_matrix before, lw_matrix after) {
    double product = 0, squares = 0;
    for (int64_t j = 0; j < after.columns; j++) {
        double first = 0, second = 0;
        for (int64_t i = 0; i < after.rows; i++) {
            first += lw_matrix_get(before, i, j) / (double)after.rows;
            second += lw_matrix_get(after, i, j) / (double)after.rows;
        }
        for (int64_t i = 0; i < after.rows; i++) {
            double a = lw_matrix_get(before, i, j) - first, b = lw_matrix_get(after, i, j) - second;
            product += a * b;
            squares += (a * a + b * b) / 2;
        }
    }
    return product / squares;
}

typedef struct {
    lw_matrix before;
    lw_moments *memory;
} watcher;

static lw_status monitor(void *user, const lw_model *model, lw_history *history, lw_error *err) {
    watcher *w = user;
    lw_matrix particles = lw_model_find(model, "learner1.particles0");
    if (particles.rows != w->before.rows)
        return lw_fail(err, LW_ERR_DATA, "the RBM has no particles");
    if (history->count > 1) lw_moments_add(w->memory, correlation(w->before, particles));
    lw_matrix_copy(w->before, particles);
    return LW_OK;
}

static double effective_classes(const study *s, const int64_t *nearest) {
    double entropy = 0;
    for (int i = 0; i < CHAINS; i++) {
        double alike = 0;
        for (int j = 0; j < CHAINS; j++)
            alike +=
                lw_matrix_get(s->labels, nearest[i], 0) == lw_matrix_get(s->labels, nearest[j], 0);
        entropy -= log(alike / CHAINS) / CHAINS;
    }
    return exp(entropy);
}

static lw_status follow(lw_lab *lab, study *s, const lw_model *model, int noise, walk *out,
                        lw_error *err) {
    lw_matrix states = s->starts[noise];
    for (int leg = 0; leg < LEGS; leg++) {
        lw_options *options;
        lw_array *start;
        lw_matrix before = states;
        for (int i = 0; i < SHOWN; i++)
            lw_matrix_copy(lw_matrix_rows(s->sheet, (noise * SHOWN + i) * LEGS + leg, 1),
                           lw_matrix_rows(states, i, 1));
        LW_TRY(lw_lab_options(lab, &options, err, "count=%d steps=%d seed=%lld", CHAINS, s->sweeps,
                              (long long)lab->seed + leg));
        LW_TRY(lw_lab_wrap(lab, states, &start, err));
        LW_TRY(lw_options_set_array(options, "start", start, err));
        LW_TRY(lw_lab_samples(lab, model, options, &states, err));
        if (leg >= LEGS / 2) lw_moments_add(&out->memory, correlation(before, states));
    }
    int64_t nearest[CHAINS];
    LW_TRY(lw_nearest_images(states, s->known, nearest, &out->distance, err));
    out->classes = effective_classes(s, nearest);
    return LW_OK;
}

static lw_status run_method(lw_lab *lab, study *s, int method, lw_error *err) {
    watcher w = {s->before, &s->particles[method]};
    bool watched = method == PCD || method == LARGE_RATE;
    lw_train_config config = {s->digits.train.inputs, .user = &w,
                              .monitor = watched ? monitor : NULL};
    lw_model *model;
    LW_TRY(lw_lab_train(lab, "rbm", &config, &model, NULL, err,
                        "hidden=%d binarize=threshold batch=%d rate=0.02 steps=%d log-every=%d %s",
                        lab->quick ? 8 : 200, CHAINS, lab->quick ? 3 * LAG : 10000, LAG,
                        recipes[method]));
    for (int noise = 0; noise < 2; noise++)
        LW_TRY(follow(lab, s, model, noise, &s->walks[method][noise], err));
    lw_lab_digit_sheet(lab, s->sheet, LEGS, names[method],
                       lw_pool_format(&lab->pool,
                                      "A chain to a line, every %d sweeps: four from "
                                      "digits, four from noise.",
                                      s->sweeps));
    return LW_OK;
}

static void tabulate(lw_lab *lab, const study *s) {
    lw_table table = {.alignment = "llrrr"};
    lw_table_header(&table, "training|chains from|distance to a digit|classes|correlation");
    for (int method = 0; method < METHODS; method++)
        for (int noise = 0; noise < 2; noise++) {
            const walk *w = &s->walks[method][noise];
            const char *from = noise ? "noise" : "digits";
            lw_table_cell(&table, "%s", names[method]);
            lw_table_cell(&table, "%s", from);
            lw_table_figure(&table, w->distance.mean, lw_standard_error(&w->distance), 3);
            lw_table_figure(&table, w->classes, NAN, 1);
            lw_table_figure(&table, w->memory.mean, lw_standard_error(&w->memory), 2);
            lw_lab_number(lab, w->distance.mean, "%s_%s_distance", keys[method], from);
            lw_lab_number(lab, w->classes, "%s_%s_classes", keys[method], from);
            lw_lab_number(lab, w->memory.mean, "%s_%s_correlation", keys[method], from);
        }
    lw_lab_table(lab, &table, "chains");
}

static void judge(lw_lab *lab, const study *s) {
    const walk *cd = s->walks[CD], *tempered = s->walks[TEMPERED];
    lw_lab_claim(lab, cd->memory.mean > 0.3, "After CD, a Gibbs chain stays where it is",
                 "states %d sweeps apart correlate by %.2f", s->sweeps, cd->memory.mean);
    lw_lab_claim(lab, lw_clearly_below(&cd[0].distance, &cd[1].distance),
                 "After CD, chains from noise do not find the digits",
                 "they end %.3f from the nearest, and chains from digits %.3f", cd[1].distance.mean,
                 cd[0].distance.mean);
    lw_lab_claim(
        lab, lw_clearly_below(&tempered->memory, &cd->memory) && tempered->classes > cd->classes,
        "After tempered training, chains mix better and cover more classes",
        "correlation %.2f over %.1f classes, against %.2f over %.1f after CD",
        tempered->memory.mean, tempered->classes, cd->memory.mean, cd->classes);
    lw_lab_claim(lab, lw_clearly_below(&s->particles[LARGE_RATE], &s->particles[PCD]),
                 "A large rate drives PCD's particles from mode to mode during training",
                 "%d updates apart they correlate by %.2f, against %.2f at a tenth of the rate",
                 LAG, s->particles[LARGE_RATE].mean, s->particles[PCD].mean);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    study s = {.sweeps = lab->quick ? 2 : 200};
    LW_TRY(lw_lab_digits(lab, 10000, &s.digits, err));
    LW_TRY(lw_array_to_matrix(s.digits.train.inputs, LW_FLOAT32, &lab->pool, &s.known, err));
    LW_TRY(lw_array_to_matrix(s.digits.train.labels, LW_FLOAT32, &lab->pool, &s.labels, err));
    s.starts[0] = lw_matrix_rows(s.known, 0, CHAINS);
    s.starts[1] = lw_matrix_new(&lab->pool, LW_FLOAT32, CHAINS, LW_DIGIT_PIXELS);
    s.before = lw_matrix_new(&lab->pool, LW_FLOAT32, CHAINS, LW_DIGIT_PIXELS);
    s.sheet = lw_matrix_new(&lab->pool, LW_FLOAT32, 2 * SHOWN * LEGS, LW_DIGIT_PIXELS);
    if (lab->pool.failed) return lw_fail_memory(err);
    lw_random random = lw_random_stream(lab->seed, "noise", 0);
    for (int i = 0; i < CHAINS; i++)
        for (int j = 0; j < LW_DIGIT_PIXELS; j++)
            lw_matrix_set(s.starts[1], i, j, 255.0 * (double)lw_random_below(&random, 2));
    for (int method = 0; method < METHODS; method++) LW_TRY(run_method(lab, &s, method, err));
    tabulate(lab, &s);
    judge(lab, &s);
    return LW_OK;
}

const lw_experiment lw_experiment_mixing = {"mixing", "Gibbs mixing after CD, PCD and tempering",
                                            "mnist", run};
