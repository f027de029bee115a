/* Table 5.1: the errors of each model and descriptor, on QM7's official folds. */
#include "experiments/chemistry.h"

#define THESIS_NETWORK "model=network recipe=thesis steps=250000"

/* In the order of the claims. The costly ones take 9 GB, or an hour. */
static const struct {
    const char *words;
    bool costly, is_network;
} rows[] = {
    {"model=linear descriptor=sorted-coulomb"},
    {"model=gaussian descriptor=sorted-coulomb"},
    {"model=laplacian descriptor=sorted-coulomb"},
    {"model=gaussian descriptor=random-coulomb", true},
    {"model=laplacian descriptor=random-coulomb", true},
    {THESIS_NETWORK " descriptor=sorted-coulomb", true, true},
    {THESIS_NETWORK " descriptor=random-coulomb", true, true},
};

#define ROW(model, mae)                                                                            \
    { "The error of " model, "MAE in kcal/mol, " model, LW_PRINTED(mae) }

static const lw_claim claims[] = {
    ROW("linear regression on sorted matrices", 20.72),
    ROW("the Gaussian kernel on sorted matrices", 8.57),
    ROW("the Laplacian kernel on sorted matrices", 4.28),
    ROW("the Gaussian kernel on random matrices", 6.76),
    ROW("the Laplacian kernel on random matrices", 3.07),
    ROW("the network on sorted matrices", 11.82),
    ROW("the network on random matrices", 3.51),
    {0},
};

static lw_status run(lw_replicate *rep, lw_error *err) {
    const lw_molecules *set;
    lw_fold_errors mean, errors[LW_COUNT(rows)];
    int64_t fold = lw_official_fold(rep);
    LW_TRY(lw_rep_qm7(rep, LW_ALL, 60, &set, err));
    LW_TRY(lw_rep_hold_out(rep, set, fold, &mean, err,
                           "target=energy folds=fold model=mean descriptor=sorted-coulomb"));
    lw_rep_number(rep, mean.mae[0], "MAE of the mean");
    for (int i = 0; i < LW_COUNT(rows); i++) {
        errors[i] = mean;
        if (rows[i].costly && !rep->full && !rep->quick) continue;
        if (!rep->control)
            LW_TRY(lw_rep_hold_out(rep, set, fold, &errors[i], err,
                                   "target=energy folds=fold %s %s", rows[i].words,
                                   rep->quick && rows[i].is_network ? "steps=24 hidden=16" : ""));
        lw_rep_claim(rep, i, errors[i].mae[0]);
    }
    lw_table table = {.alignment = "lrrr"};
    lw_table_header(&table, "options|MAE|RMSE|thesis MAE");
    for (int i = 0; i < LW_COUNT(rows); i++) {
        if (!rep->measured[i]) continue;
        lw_table_cell(&table, "%s", rows[i].words);
        lw_table_figure(&table, errors[i].mae[0], NAN, 2);
        lw_table_figure(&table, errors[i].rmse[0], NAN, 2);
        lw_table_cell(&table, "%s", claims[i].paper);
    }
    lw_rep_table(rep, &table, "errors");
    return LW_OK;
}

const lw_experiment lw_experiment_qm7_table = {
    "table-5.1",
    "Atomization energies of QM7, by every model and descriptor",
    "qm7",
    run,
    claims,
    LW_SWITCHED_OFF,
    LW_MEAN_PREDICTOR_CONTROL,
    5,
    "The thesis's, with an official fold for each seed, but only its first three models.",
    "The thesis's, with the kernels on random matrices (9 GB) and the networks by its recipe.",
    "Width and λ are chosen within the training folds."};
