/* Centring and local connections speed up the top layer. */
#include <math.h>

#include "experiments/boltzmann/centring.h"

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_progress_made auc[2][2];
    LW_TRY(lw_centring_show(lab, "auc", "AUC of the top layer", auc, err));
    double gaps[] = {auc[0][1].last - auc[0][0].last, auc[1][1].last - auc[1][0].last};
    lw_lab_claim(lab, gaps[0] > 0, "centring gives the plain DBM a better top layer",
                 "AUC %.3f against %.3f", auc[0][1].last, auc[0][0].last);
    lw_lab_claim(lab, auc[1][1].early > auc[0][1].early, "local connections get there sooner",
                 "AUC %.3f against %.3f after one epoch", auc[1][1].early, auc[0][1].early);
    lw_lab_claim(lab, fabs(gaps[1]) < fabs(gaps[0]), "with local connections centring matters less",
                 "it adds %.3f to the AUC, against %.3f", gaps[1], gaps[0]);
    return LW_OK;
}

const lw_experiment lw_experiment_local_dbm = {
    "4.18", "Centring and local connections speed up the top layer", "mnist", run};
