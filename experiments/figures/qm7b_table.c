/* Table 5.2: one network for all properties, trained on 5000 molecules of QM7b. */
#include "experiments/chemistry.h"

enum { TRAINING = 5000 };

#define ROW(property, mae)                                                                         \
    { "The error in " property, "MAE, " property, LW_PRINTED(mae) }

/* In the order of lw_qm7b_keys. */
static const lw_claim claims[] = {
    {"The error in the atomization energy (eV)", "MAE, the atomization energy (eV)",
     LW_PRINTED(0.16),
     "The partial copy of QM7b has 3 of the 14 properties, and rounded coordinates. A smaller "
     "network than the thesis's cannot refute its errors."},
    ROW("E*max (ZINDO)", 1.06),
    ROW("Imax (ZINDO)", 0.07),
    ROW("HOMO (ZINDO)", 0.15),
    ROW("LUMO (ZINDO)", 0.11),
    ROW("E*1st (ZINDO)", 0.16),
    ROW("IP (ZINDO)", 0.17),
    ROW("EA (ZINDO)", 0.11),
    ROW("HOMO (PBE0)", 0.15),
    ROW("LUMO (PBE0)", 0.12),
    ROW("HOMO (GW)", 0.16),
    ROW("LUMO (GW)", 0.13),
    ROW("α (PBE0)", 0.11),
    ROW("α (SCS)", 0.08),
    {0},
};

static lw_status split(lw_replicate *rep, lw_molecules *set, lw_error *err) {
    int64_t *order = LW_NEW(&rep->pool, int64_t, set->count);
    if (!order) return lw_fail_memory(err);
    lw_random random = lw_random_stream(rep->seed, "qm7b", 0);
    lw_random_permutation(&random, order, set->count);
    for (int64_t i = 0; i < set->count; i++)
        lw_molecules_put(set, order[i], "part",
                         i < TRAINING * set->count / 7211 ? "training" : "test");
    return set->text.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_molecules *all;
    const lw_molecules *set;
    lw_fold_errors errors;
    int present[LW_QM7B_PROPERTIES], count = 0;
    const char *targets = "";
    LW_TRY(lw_data_qm7b(rep->data, &all, err));
    LW_TRY(split(rep, all, err));
    LW_TRY(lw_rep_some_molecules(rep, all, LW_ALL, 60, &set, err));
    for (int k = 0; k < LW_QM7B_PROPERTIES; k++) {
        if (!lw_molecule_property(all, 0, lw_qm7b_keys[k])) continue;
        targets = lw_rep_text(rep, "%s%s%s", targets, count ? "," : "", lw_qm7b_keys[k]);
        present[count++] = k;
    }
    LW_TRY(lw_rep_hold_out(rep, set, 0, &errors, err, "target=%s folds=part %s %s", targets,
                           rep->control ? "model=mean descriptor=sorted-coulomb"
                                        : "model=network unscaled-targets target-granularity=0.25",
                           rep->control ? ""
                           : rep->quick ? "hidden=16 steps=24"
                           : rep->full  ? "recipe=thesis hidden=800,800 steps=250000"
                                        : "hidden=400,100 epochs=150"));
    lw_table table = {.alignment = "lrrr"};
    lw_table_header(&table, "property|MAE|RMSE|thesis MAE");
    for (int i = 0; i < count; i++) {
        lw_table_cell(&table, "%s", lw_qm7b_keys[present[i]]);
        lw_table_figure(&table, errors.mae[i], NAN, 3);
        lw_table_figure(&table, errors.rmse[i], NAN, 3);
        lw_table_cell(&table, "%s", claims[present[i]].paper);
        lw_rep_claim(rep, present[i], errors.mae[i]);
    }
    lw_rep_table(rep, &table, "errors");
    return LW_OK;
}

const lw_experiment lw_experiment_qm7b_table = {
    "table-5.2",
    "Several properties of QM7b from one network",
    "qm7b",
    run,
    claims,
    LW_SWITCHED_OFF,
    LW_MEAN_PREDICTOR_CONTROL,
    .size = "The thesis's 5000 molecules, but 400-100 units for 7500 steps of Adam.",
    .full_size = "The thesis's: 800-800 units by its recipe, for 250000 updates.",
    .settings = "The targets are binarised in steps of 0.25 of their own units, which gives the "
                "energy the most outputs."};
