/* Figure C.3: whether the rows that each method trusts are the ones that it gets right. */
#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "data/cells.h"
#include "experiments/reliability.h"
#include "experiments/trust_data.h"

enum { SPLITS = 10, SHARES = 100, QUARTER = 24 };

typedef enum { BY_VARIANCE, BY_P_VALUE, ORDERS } order;

/* Means over the splits. A split without a mistake has no AUROC. */
typedef struct {
    double errors[ORDERS][SHARES], auroc[ORDERS];
    int aurocs;
} record;

static lw_status halve(lw_lab *lab, const lw_trust_set *set, int index, lw_holdout *split,
                       lw_error *err) {
    int64_t *rows = LW_NEW(&lab->pool, int64_t, set->inputs->rows), half = set->half;
    if (!rows) return lw_fail_memory(err);
    lw_random random = lw_random_stream(lab->seed, "halves", index);
    lw_random_permutation(&random, rows, set->inputs->rows);
    LW_TRY(lw_lab_rows(lab, set->inputs, rows, half, &split->train, err));
    LW_TRY(lw_lab_rows(lab, set->labels, rows, half, &split->labels, err));
    LW_TRY(lw_lab_rows(lab, set->inputs, rows + half, half, &split->test, err));
    return lw_lab_rows(lab, set->labels, rows + half, half, &split->test_labels, err);
}

static void add(const lw_result *result, double weight, record *sums) {
    static const char *const suffixes[ORDERS] = {"", "_by_p_value"};
    bool has_auroc = !isnan(lw_result_number(result, "evaluation/auroc"));
    sums->aurocs += has_auroc;
    for (int by = 0; by < ORDERS; by++) {
        for (int i = 0; i < SHARES; i++)
            sums->errors[by][i] +=
                weight * lw_result_number(result, "evaluation/error_kept%s/%d", suffixes[by], i);
        if (has_auroc)
            sums->auroc[by] +=
                (lw_result_number(result, "evaluation/auroc%s", suffixes[by]) - sums->auroc[by]) /
                sums->aurocs;
    }
}

static lw_status scatter(lw_lab *lab, const lw_trust_set *set, const lw_holdout *split, int method,
                         const lw_result *result, lw_error *err) {
    lw_matrix truth;
    LW_TRY(lw_array_to_matrix(split->test_labels, LW_FLOAT64, &lab->pool, &truth, err));
    double *bars = LW_NEW(&lab->pool, double, truth.rows),
           *errors = LW_NEW(&lab->pool, double, truth.rows);
    if (lab->pool.failed) return lw_fail_memory(err);
    for (int i = 0; i < truth.rows; i++) {
        bars[i] = sqrt(lw_result_number(result, "variance/%d", i));
        errors[i] = fabs(lw_result_number(result, "mean/%d", i) - lw_matrix_get(truth, i, 0));
    }
    lw_figure figure = {.x = {"predicted error"}, .y = {"true error"}, .width = 320, .height = 260};
    figure.title = lw_method_titles[method];
    figure.name = lw_pool_format(&figure.pool, "%s-%s", set->name, lw_method_words[method]);
    figure.caption = lw_pool_format(&figure.pool, "First split; correlation %.2f.",
                                    lw_correlation(bars, errors, truth.rows));
    lw_figure_add(&figure,
                  (lw_series){NULL, LW_POINTS, truth.rows, bars, errors, .colour = method + 1});
    lw_lab_figure(lab, &figure);
    return LW_OK;
}

/* Precision is the share of the kept rows that are right; recall, of the right rows that are kept.
 */
static void add_curve(lw_figure *figure, bool has_classes, int method, order by,
                      const double *errors) {
    double x[SHARES], y[SHARES];
    for (int i = 0; i < SHARES; i++) {
        y[i] = has_classes ? 1 - errors[i] : errors[i];
        x[i] = (i + 1.0) / SHARES * (has_classes ? y[i] / (1 - errors[SHARES - 1]) : 1);
    }
    const char *name = lw_pool_format(&figure->pool, "%s%s", lw_method_titles[method],
                                      by == BY_P_VALUE ? ", p-value" : "");
    lw_figure_add(figure, (lw_series){name, LW_LINE, SHARES, x, y, .colour = method + 1,
                                      .dashed = by == BY_P_VALUE});
}

static void draw_curves(lw_lab *lab, const lw_trust_set *set, const record *records) {
    lw_figure figure = {.title = set->title,
                        .name = set->name,
                        .x = {set->has_classes ? "recall" : "share of rows kept"},
                        .y = {set->has_classes ? "precision" : "RMSE (eV)"},
                        .width = 640};
    for (int method = 0; method < LW_METHODS; method++) {
        const record *found = &records[method];
        const char *word = lw_method_words[method];
        for (int by = 0; by < (set->has_classes ? ORDERS : 1); by++) {
            const char *suffix = by == BY_P_VALUE ? "_by_p_value" : "";
            add_curve(&figure, set->has_classes, method, by, found->errors[by]);
            lw_lab_json(lab, lw_json_reals(found->errors[by], SHARES), "%s_%s_error_kept%s",
                        set->name, word, suffix);
            if (found->aurocs > 0)
                lw_lab_number(lab, found->auroc[by], "%s_%s_auroc%s", set->name, word, suffix);
        }
    }
    lw_lab_figure(lab, &figure);
}

static lw_status measure(lw_lab *lab, const lw_trust_set *set, record *records, lw_error *err) {
    int splits = lab->quick ? 1 : SPLITS;
    lw_page_heading(lab->page, "%s", set->title);
    for (int index = 0; index < splits; index++) {
        int64_t kept = lab->kept_count;
        lw_holdout split;
        LW_TRY(halve(lab, set, index, &split, err));
        for (int method = 0; method < LW_METHODS; method++) {
            lw_result *result;
            LW_TRY(lw_lab_reliability(lab, &split, method,
                                      set->has_classes ? "task=classify" : "task=regress", &result,
                                      err));
            add(result, 1.0 / splits, &records[method]);
            if (index == 0) LW_TRY(scatter(lab, set, &split, method, result, err));
        }
        lw_lab_release(lab, kept);
    }
    draw_curves(lab, set, records);
    return LW_OK;
}

static void judge_classes(lw_lab *lab, const lw_trust_set *set, const record *records) {
    const double *gp = records[LW_GP].auroc, *parzen = records[LW_PA].auroc,
                 *lrde = records[LW_LRDE].auroc;
    lw_phrase claim;
    snprintf(claim.text, sizeof claim.text, "%s: local RDE's variance foretells the mistakes best",
             set->title);
    lw_lab_claim(lab, lrde[BY_VARIANCE] > fmax(gp[BY_VARIANCE], parzen[BY_VARIANCE]), claim.text,
                 "AUROC %.3f, against %.3f for the Parzen window and %.3f for the Gaussian process",
                 lrde[BY_VARIANCE], parzen[BY_VARIANCE], gp[BY_VARIANCE]);
    bool helps = false;
    for (int method = 0; method < LW_METHODS; method++)
        helps |= records[method].auroc[BY_P_VALUE] > records[method].auroc[BY_VARIANCE] + 0.01;
    snprintf(claim.text, sizeof claim.text, "%s: Gaussian p-values do not improve the ranking",
             set->title);
    lw_lab_claim(lab, !helps, claim.text,
                 "with them the AUROC is %.3f for local RDE, %.3f for the Parzen window and %.3f "
                 "for the Gaussian process",
                 lrde[BY_P_VALUE], parzen[BY_P_VALUE], gp[BY_P_VALUE]);
}

static void judge_numbers(lw_lab *lab, const lw_trust_set *set, const record *records,
                          int favourite) {
    double errors[LW_METHODS];
    bool held = true;
    for (int method = 0; method < LW_METHODS; method++)
        errors[method] = records[method].errors[BY_VARIANCE][QUARTER];
    for (int method = 0; method < LW_METHODS; method++) held &= errors[favourite] <= errors[method];
    lw_phrase claim;
    snprintf(claim.text, sizeof claim.text, "%s: the %s does best on the rows that it trusts",
             set->title, favourite == LW_GP ? "Gaussian process" : "local RDE model");
    lw_lab_claim(lab, held, claim.text,
                 "on the most trusted quarter the RMSE is %.2f eV for local RDE, %.2f for the "
                 "Parzen window and %.2f for the Gaussian process",
                 errors[LW_LRDE], errors[LW_PA], errors[LW_GP]);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_trust_set sets[LW_TRUST_SETS];
    LW_TRY(lw_lab_trust_sets(lab, sets, err));
    lw_page_paragraph(lab->page,
                      "The molecules' target is QM7b's electron affinity (ZINDO), in place "
                      "of the thesis's first excitation energy.");
    for (int i = 0; i < LW_TRUST_SETS; i++) {
        record records[LW_METHODS] = {0};
        LW_TRY(measure(lab, &sets[i], records, err));
        if (sets[i].has_classes)
            judge_classes(lab, &sets[i], records);
        else
            judge_numbers(lab, &sets[i], records, i == LW_TRUST_NOISY ? LW_LRDE : LW_GP);
    }
    return LW_OK;
}

const lw_experiment lw_experiment_trusted_samples = {
    "C.3", "Errors among the most trusted samples, on digits, tumours and molecules",
    "mnist, breast cancer, qm7b", run};
