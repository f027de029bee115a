/* Only a locally connected DBM needs centring for its likelihood. */
#include <math.h>

#include "experiments/boltzmann/centring.h"

static lw_status run(lw_lab *lab, lw_error *err) {
    lw_progress_made bound[2][2];
    lw_page_paragraph(
        lab->page, "The bound is variational, with log Z from 20 runs of 1000 steps of annealing.");
    LW_TRY(lw_centring_show(lab, "log_likelihood", "Bound on the log-likelihood", bound, err));
    double gaps[] = {bound[0][1].last - bound[0][0].last, bound[1][1].last - bound[1][0].last};
    lw_lab_claim(lab, gaps[1] > 2 * fabs(gaps[0]),
                 "a missing centring harms the local DBM far more than the plain one",
                 "it costs %.1f nats, against %.1f", gaps[1], gaps[0]);
    return LW_OK;
}

const lw_experiment lw_experiment_local_likelihood = {
    "4.19", "Only a locally connected DBM needs centring for its likelihood", "mnist", run};
