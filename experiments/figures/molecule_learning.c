/* Figure 5.8: how the granularity, the data set and the noise change a network's learning. Each run
 * learns from half of its molecules and is tested on the other half. */
#include "experiments/chemistry.h"

enum { ALL, C5NO, C5NOH9, SUBSETS };

static const char *const subset_names[] = {"QM7", "C5NO", "C5NOH9"};

static lw_status select_subset(lw_lab *lab, const lw_molecules *all, int subset,
                               const lw_molecules **set, lw_error *err) {
    int64_t *listed = LW_NEW(&lab->pool, int64_t, all->count), count = 0;
    for (int64_t i = 0; listed && i < all->count; i++)
        if (subset == ALL || lw_is_c5no(lw_molecule_at(all, i), subset == C5NOH9 ? 9 : -1))
            listed[count++] = i;
    const lw_molecules *view = listed ? lw_molecules_view(all, listed, count, &lab->pool) : NULL;
    return view ? lw_lab_some_molecules(lab, view, count, 40, set, err) : lw_fail_memory(err);
}

static lw_status learn(lw_lab *lab, const lw_molecules *set, double granularity, double noise,
                       const lw_result **result, lw_error *err) {
    lw_result *cv;
    LW_TRY(lw_lab_cv(lab, set,
                     lw_pool_format(&lab->pool,
                                    "target=energy folds=2 only-folds=0 model=network "
                                    "granularity=%g noise=%g %s",
                                    granularity, noise,
                                    lab->quick ? "steps=24 hidden=16" : "steps=6000 batch=50"),
                     &cv, err));
    *result = cv;
    return LW_OK;
}

static double add_curve(lw_lab *lab, lw_figure *figure, const char *name, const lw_result *cv) {
    const json_t *history =
        json_object_get(json_array_get(json_object_get(cv->json, "folds"), 0), "history");
    figure->x = (lw_axis){"seconds of training", .log = true};
    figure->y = (lw_axis){"test MAE (kcal/mol)", .log = true};
    lw_figure_add(figure, (lw_series){name, LW_LINE, (int64_t)json_array_size(history),
                                      lw_figure_numbers(figure, history, "seconds"),
                                      lw_figure_numbers(figure, history, "mae")});
    lw_lab_json(lab, json_deep_copy(history), "%s: %s", figure->title, name);
    return lw_result_number(cv, "mae");
}

static lw_status granularities(lw_lab *lab, const lw_molecules *set, const lw_result *usual,
                               lw_error *err) {
    static const char *const names[] = {"no binarisation", "granularity 4", "granularity 1",
                                        "granularity 0.5"};
    const lw_result *runs[] = {NULL, NULL, usual, NULL};
    LW_TRY(learn(lab, set, 0, 1, &runs[0], err));
    LW_TRY(learn(lab, set, 4, 1, &runs[1], err));
    LW_TRY(learn(lab, set, 0.5, 1, &runs[3], err));
    double errors[LW_COUNT(runs)];
    lw_figure figure = {"Granularity", .ordered = true};
    for (int i = 0; i < LW_COUNT(runs); i++) errors[i] = add_curve(lab, &figure, names[i], runs[i]);
    lw_lab_figure(lab, &figure);
    lw_lab_claim(
        lab, errors[2] < errors[1] && errors[1] < errors[0],
        "Finer binarisation makes learning faster",
        "after equal steps, MAE %.1f without it, and %.1f, %.1f and %.1f at granularity 4, "
        "1 and 0.5",
        errors[0], errors[1], errors[2], errors[3]);
    return LW_OK;
}

static lw_status draw(lw_lab *lab, lw_molecules *all, lw_error *err) {
    const lw_molecules *sets[SUBSETS];
    const lw_result *calm[SUBSETS], *noisy[SUBSETS];
    double low[SUBSETS], high[SUBSETS];
    for (int i = 0; i < SUBSETS; i++) {
        LW_TRY(select_subset(lab, all, i, &sets[i], err));
        LW_TRY(learn(lab, sets[i], 1, 1, &calm[i], err));
        LW_TRY(learn(lab, sets[i], 1, 10, &noisy[i], err));
    }
    LW_TRY(granularities(lab, sets[ALL], calm[ALL], err));
    lw_figure sizes = {"Data set"};
    for (int i = 0; i < SUBSETS; i++) add_curve(lab, &sizes, subset_names[i], calm[i]);
    lw_lab_figure(lab, &sizes);
    for (int i = 0; i < SUBSETS; i++) {
        lw_figure figure = {subset_names[i]};
        low[i] = add_curve(lab, &figure, "noise 1", calm[i]);
        high[i] = add_curve(lab, &figure, "noise 10", noisy[i]);
        lw_lab_figure(lab, &figure);
    }
    double early[] = {lw_result_number(calm[ALL], "folds/0/history/0/mae"),
                      lw_result_number(calm[C5NOH9], "folds/0/history/0/mae")};
    lw_lab_claim(lab, early[1] < early[0], "A narrower data set is learned faster",
                 "after a twelfth of the steps, MAE %.1f on QM7 and %.1f on C5NOH9", early[0],
                 early[1]);
    lw_lab_claim(
        lab, high[ALL] > low[ALL] && high[C5NOH9] < low[C5NOH9],
        "More noise slows learning, but ends better where there is time to converge",
        "MAE at noise 1 and 10: %.1f and %.1f on QM7, %.1f and %.1f on C5NO, %.1f and %.1f "
        "on C5NOH9",
        low[ALL], high[ALL], low[C5NO], high[C5NO], low[C5NOH9], high[C5NOH9]);
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    return lw_lab_with_molecules(lab, LW_QM7, draw, err);
}

const lw_experiment lw_experiment_molecule_learning = {
    "5.8", "Granularity, data set and noise set the speed of learning", "qm7", run};
