/* Table 5.1 on the five official folds, and two descriptors that came after it. */
#include <math.h>
#include <string.h>

#include "experiments/chemistry.h"

/* A row holds if its MAE is at most `bound`: the thesis's, with room for its spread over folds. */
static const struct {
    const char *model, *descriptor;
    double mae, rmse, bound;
} rows[] = {
    {"mean", "sorted-coulomb", 179.02, 223.92, 179.03},
    {"linear", "sorted-coulomb", 20.72, 27.22, 21.5},
    {"gaussian", "sorted-coulomb", 8.57, 12.26, 8.9},
    {"gaussian", "random-coulomb", 6.76, 10.09, 7.0},
    {"laplacian", "sorted-coulomb", 4.28, 6.47, 4.4},
    {"laplacian", "random-coulomb", 3.07, 4.84, 3.2},
    {"network", "sorted-coulomb", 11.82, 16.01, 12.5},
    {"network", "random-coulomb", 3.51, 5.96, 3.7},
    {"laplacian", "bag-of-bonds", NAN, NAN, 2.7},
    {"gaussian", "many-body", NAN, NAN, 1.0},
};

static lw_status add_row(lw_lab *lab, const lw_molecules *set, int i, lw_table *table,
                         lw_error *err) {
    const char *model = rows[i].model, *descriptor = rows[i].descriptor;
    const char *shorter = !lab->quick                     ? ""
                          : strcmp(model, "network") == 0 ? "only-folds=0 steps=24 hidden=16"
                                                          : "only-folds=0";
    lw_result *cv;
    double started = lw_seconds();
    LW_TRY(
        lw_lab_cv(lab, set,
                  lw_pool_format(&lab->pool, "target=energy folds=fold model=%s descriptor=%s %s",
                                 model, descriptor, shorter),
                  &cv, err));
    double mae = lw_result_number(cv, "mae");
    lw_table_cell(table, "%s", model);
    lw_table_cell(table, "%s", i ? descriptor : "");
    lw_table_figure(table, mae, lw_result_number(cv, "mae_sd"), 2);
    lw_table_figure(table, lw_result_number(cv, "rmse"), lw_result_number(cv, "rmse_sd"), 2);
    lw_table_figure(table, rows[i].mae, NAN, 2);
    lw_table_figure(table, rows[i].rmse, NAN, 2);
    lw_table_figure(table, lw_seconds() - started, NAN, 0);
    lw_lab_json(lab, json_deep_copy(json_object_get(cv->json, "folds")), "%s %s", model,
                descriptor);
    const char *claim = lw_pool_format(&lab->pool, "The %s model on %s reaches %g kcal/mol", model,
                                       descriptor, rows[i].bound);
    if (!claim) return lw_fail_memory(err);
    lw_lab_claim(lab, mae <= rows[i].bound, claim, "MAE %.2f", mae);
    return LW_OK;
}

static lw_status tabulate(lw_lab *lab, lw_molecules *all, lw_error *err) {
    const lw_molecules *set;
    LW_TRY(lw_lab_some_molecules(lab, all, all->count, 40, &set, err));
    lw_table table = {.alignment = "llrrrrr"};
    lw_table_header(&table, "model|descriptor|MAE|RMSE|thesis MAE|thesis RMSE|seconds");
    lw_status status = LW_OK;
    for (int i = 0; status == LW_OK && i < LW_COUNT(rows); i++)
        status = add_row(lab, set, i, &table, err);
    if (status == LW_OK) lw_lab_table(lab, &table, "errors");
    lw_table_free(&table);
    return status;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    return lw_lab_with_molecules(lab, LW_QM7, tabulate, err);
}

const lw_experiment lw_experiment_qm7_table = {
    "table-5.1", "Atomization energies of QM7, by every model and descriptor", "qm7", run};
