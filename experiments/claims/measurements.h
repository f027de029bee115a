/* The file measurements.jsonl: one line for each experiment, size and seed that has been run. Lines
 * are only ever appended, so runs may be made apart and gathered later. */
#ifndef LW_EXPERIMENTS_CLAIMS_MEASUREMENTS_H
#define LW_EXPERIMENTS_CLAIMS_MEASUREMENTS_H

#include "experiments/experiment.h"

#define LW_MEASUREMENTS_FILE "measurements.jsonl"

/* One seed of an experiment, and of its control. The arrays follow the order of its claims. */
typedef struct {
    const lw_experiment *experiment;
    bool full; /* at its `full_size` */
    int64_t seed;
    double seconds; /* of processor time, for both */
    const char *processor;
    bool measured[LW_MOST_CLAIMS];
    double values[LW_MOST_CLAIMS], controls[LW_MOST_CLAIMS];
} lw_measurement;

/* Start from {0}. */
typedef struct {
    lw_measurement *items;
    int64_t count, capacity;
    int64_t outdated; /* lines of an experiment or a size that this program does not have */
    lw_pool pool;
} lw_measurements;

/* Appends a line to the file, which is made if need be, with the name of this processor. */
lw_status lw_measurement_append(const char *path, const lw_measurement *measurement, lw_error *err);

/* Adds the lines of a file. A line replaces an earlier one of its experiment, size and seed.
 * `experiments` ends with NULL. Fails with LW_ERR_FORMAT, naming the line, for anything else. */
lw_status lw_measurements_read(const char *path, const lw_experiment *const *experiments,
                               lw_measurements *all, lw_error *err);
void lw_measurements_free(lw_measurements *all);

/* Adds one seed to the evidence for each of its experiment's claims. */
void lw_evidence_add(lw_evidence evidence[LW_MOST_CLAIMS], const lw_measurement *measurement);

#endif
