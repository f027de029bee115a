/* Running one experiment: each seed and its control, the verdicts, and the experiment's folder. */
#ifndef LW_EXPERIMENTS_OUTCOME_H
#define LW_EXPERIMENTS_OUTCOME_H

#include "experiments/replicate.h"

/* Runs `seeds` seeds from that of `first`, whose members up to `job` are copied for each replicate.
 * Writes OUT/NAME and, unless the run is quick, a line of OUT/measurements.jsonl after each seed.
 * Adds the claims and the first seed's numbers to the JSON object `entry`. */
lw_status lw_experiment_run(const lw_experiment *experiment, const lw_replicate *first,
                            int64_t seeds, json_t *entry, lw_error *err);

#endif
