/* Figure 5.3: the error that is asked for is tiny beside the range of the energies. */
#include "experiments/chemistry.h"
#include "kernel/ridge/ridge.h"

static lw_status plot(lw_lab *lab, const lw_molecules *set, double error, lw_error *err) {
    lw_matrix rows, energies;
    lw_ridge linear;
    LW_TRY(lw_lab_coulomb(lab, set, 0, 1, &rows, err));
    LW_TRY(lw_lab_energies(lab, set, &energies, err));
    double *x = LW_NEW(&lab->pool, double, set->count), *y = LW_NEW(&lab->pool, double, set->count);
    lw_ridge_request problem = {lw_items_range(&lab->pool, 0, set->count), energies,
                                .lambda = 0.01};
    if (lab->pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_ridge_fit_linear(rows, problem, &lab->pool, &linear, err));
    lw_ridge_add_linear(&linear, 1, rows, lw_matrix_over(x, LW_FLOAT64, set->count, 1));
    lw_matrix_copy(lw_matrix_over(y, LW_FLOAT64, set->count, 1), energies);

    lw_figure figure = {
        "Energy against a linear model",
        "The two lines lie one RMSE of the kernel model above and below the diagonal.",
        .x = {"linear model (kcal/mol)"}, .y = {"atomization energy (kcal/mol)"}};
    lw_figure_add(&figure, (lw_series){"molecules", LW_POINTS, set->count, x, y});
    for (int side = -1; side <= 1; side += 2)
        lw_figure_add(&figure, (lw_series){side < 0 ? "the kernel model's error" : NULL, LW_LINE, 2,
                                           (double[]){-2200, -400},
                                           (double[]){-2200 + side * error, -400 + side * error},
                                           .colour = 2});
    lw_lab_figure(lab, &figure);
    return LW_OK;
}

static lw_status draw(lw_lab *lab, lw_molecules *all, lw_error *err) {
    const lw_molecules *set;
    lw_result *cv;
    LW_TRY(lw_lab_some_molecules(lab, all, all->count, 200, &set, err));
    LW_TRY(lw_lab_cv(lab, set, "target=energy folds=fold only-folds=0 descriptor=bag-of-bonds", &cv,
                     err));
    double spread = lw_result_number(cv, "targets/0/deviation"), mae = lw_result_number(cv, "mae");
    lw_lab_number(lab, spread / mae, "deviation_over_mae");
    lw_lab_claim(lab, spread / mae > 50,
                 "The energies spread about a hundred times as far as a good model errs",
                 "deviation %.0f, MAE %.2f and RMSE %.2f kcal/mol for the Laplacian kernel on bags "
                 "of bonds",
                 spread, mae, lw_result_number(cv, "rmse"));
    return plot(lab, set, lw_result_number(cv, "rmse"), err);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    return lw_lab_with_molecules(lab, LW_QM7, draw, err);
}

const lw_experiment lw_experiment_wide_range = {
    "5.3", "Energies range far more widely than the error that is asked for", "qm7", run};
