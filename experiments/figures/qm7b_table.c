/* Table 5.2: one network for several properties, trained on 5000 molecules of QM7b. The file has
 * three of the fourteen properties, and coordinates that are rounded to 0.01 ångström. */
#include <math.h>

#include "base/random.h"
#include "experiments/chemistry.h"

#define KCAL_PER_EV 23.0605
#define SPLIT "target=ae_pbe0,p_pbe0,ea_zindo folds=part only-folds=0 "

enum { TRAINING = 5000 };

static const struct {
    const char *name;
    double unit, mae, rmse;
} properties[] = {
    {"atomization energy (eV)", KCAL_PER_EV, 0.16, 0.36},
    {"polarizability (Å³)", 1, 0.11, 0.18},
    {"electron affinity (eV)", 1, 0.11, 0.18},
};

static lw_status split(lw_lab *lab, lw_molecules *set, lw_error *err) {
    int64_t *order = LW_NEW(&lab->pool, int64_t, set->count);
    if (!order) return lw_fail_memory(err);
    lw_random random = lw_random_stream(lab->seed, "qm7b", 0);
    lw_random_permutation(&random, order, set->count);
    for (int64_t i = 0; i < set->count; i++)
        lw_molecules_put(set, order[i], "part", i < TRAINING ? "training" : "test");
    return set->text.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status tabulate(lw_lab *lab, lw_molecules *all, lw_error *err) {
    const lw_molecules *set;
    lw_result *network, *kernel;
    LW_TRY(split(lab, all, err));
    LW_TRY(lw_lab_some_molecules(lab, all, all->count, 60, &set, err));
    LW_TRY(lw_lab_cv(lab, set,
                     lab->quick ? SPLIT "model=network target-granularity=0.25 hidden=16 steps=24"
                                : SPLIT "model=network target-granularity=0.25 hidden=800,800",
                     &network, err));
    LW_TRY(lw_lab_cv(lab, set, SPLIT "descriptor=many-body", &kernel, err));
    lw_table table = {.alignment = "lrrrrrr"};
    lw_table_header(&table, "property|network MAE|network RMSE|thesis MAE|thesis RMSE|many-body "
                            "MAE|many-body RMSE");
    for (int k = 0; k < LW_COUNT(properties); k++) {
        double unit = properties[k].unit;
        double figures[] = {lw_result_number(network, "targets/%d/mae", k) / unit,
                            lw_result_number(network, "targets/%d/rmse", k) / unit,
                            properties[k].mae,
                            properties[k].rmse,
                            lw_result_number(kernel, "targets/%d/mae", k) / unit,
                            lw_result_number(kernel, "targets/%d/rmse", k) / unit};
        lw_table_cell(&table, "%s", properties[k].name);
        for (int i = 0; i < LW_COUNT(figures); i++) lw_table_figure(&table, figures[i], NAN, 3);
        lw_lab_json(lab, lw_json_reals(figures, LW_COUNT(figures)), "%s", properties[k].name);
        const char *claim = lw_pool_format(&lab->pool, "The network's error on the %s is near %g",
                                           properties[k].name, properties[k].mae);
        lw_lab_claim(lab, figures[0] <= 1.15 * properties[k].mae, claim ? claim : "",
                     "MAE %.3f; many-body has %.3f", figures[0], figures[4]);
    }
    lw_lab_table(lab, &table, "errors");
    return LW_OK;
}

static lw_status run(lw_lab *lab, lw_error *err) {
    return lw_lab_with_molecules(lab, "qm7b-partial.xyz.gz", tabulate, err);
}

const lw_experiment lw_experiment_qm7b_table = {
    "table-5.2", "Several properties of QM7b from one network", "qm7b", run};
