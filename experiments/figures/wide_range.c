/* Figure 5.3: the error that is asked for is tiny beside the range of the energies. */
#include "experiments/chemistry.h"
#include "kernel/ridge/ridge.h"

static lw_status plot(lw_replicate *rep, const lw_molecules *set, double error, lw_error *err) {
    lw_matrix rows, energies;
    lw_ridge linear;
    LW_TRY(lw_rep_coulomb(rep, set, 0, 1, &rows, err));
    LW_TRY(lw_rep_energies(rep, set, &energies, err));
    double *x = LW_NEW(&rep->pool, double, set->count), *y = LW_NEW(&rep->pool, double, set->count);
    lw_ridge_request problem = {lw_items_range(&rep->pool, 0, set->count), energies,
                                .lambda = 0.01};
    if (rep->pool.failed) return lw_fail_memory(err);
    LW_TRY(lw_ridge_fit_linear(rows, problem, &rep->pool, &linear, err));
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
    lw_rep_figure(rep, &figure);
    return LW_OK;
}

static const lw_claim claims[] = {
    {"The energies spread about 100 times as far as the best model's errors",
     "their standard deviation over its RMSE", LW_ABOUT(100),
     "The thesis's own table 5.1 gives 223.92 / 4.84 = 46. Only the MAE comes near 100."},
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    const lw_molecules *set;
    lw_fold_errors errors;
    LW_TRY(lw_rep_qm7(rep, LW_ALL, 200, &set, err));
    LW_TRY(lw_rep_hold_out(rep, set, lw_official_fold(rep), &errors, err,
                           "target=energy folds=fold descriptor=%s model=%s",
                           rep->full ? "random-coulomb" : "bag-of-bonds",
                           rep->control ? "mean" : "laplacian"));
    lw_rep_number(rep, errors.deviation / errors.mae[0], "deviation_over_mae");
    lw_rep_claim(rep, 0, errors.deviation / errors.rmse[0]);
    return rep->shown ? plot(rep, set, errors.rmse[0], err) : LW_OK;
}

const lw_experiment lw_experiment_wide_range = {
    "5.3",
    "Energies range far more widely than the error that is asked for",
    "qm7",
    run,
    claims,
    LW_SWITCHED_OFF,
    LW_MEAN_PREDICTOR_CONTROL,
    .size = "All of QM7, an official fold for each seed; the Laplacian kernel on bags of bonds, "
            "which errs less than the thesis's best.",
    .full_size = "The thesis's best model, the Laplacian kernel on random Coulomb matrices, which "
                 "takes 9 GB."};
