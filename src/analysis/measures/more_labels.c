/* Whether more labels would help: by how much the best layer's estimated error has fallen between a
 * quarter of the first subsample and all of it. */
#include <inttypes.h>
#include <math.h>

#include "analysis/measures/measures.h"
#include "base/error.h"
#include "base/random.h"
#include "data/finding.h"

enum { QUARTERS = 4, FEWEST_ROWS = 80 };
static const double HELPS = 0.25, HARDLY_HELPS = 0.10;

/* Deals the rows of each class out in turn, so that each quarter has the classes' proportions. */
static void deal_quarters(lw_study *study, lw_repeat quarters[QUARTERS]) {
    const lw_repeat *whole = &study->repeats[0];
    const lw_labels *labels = &study->data.labels;
    int64_t n = whole->count, *order = LW_NEW(&study->pool, int64_t, n);
    int64_t *dealt = LW_NEW(&study->pool, int64_t, labels->columns);
    for (int i = 0; i < QUARTERS; i++) quarters[i] = (lw_repeat){LW_NEW(&study->pool, int64_t, n)};
    if (study->pool.failed) return;
    lw_random random = lw_random_stream(study->job.seed, "quarters", 0);
    lw_random_permutation(&random, order, n);
    for (int64_t i = 0; i < n; i++) {
        int64_t row = whole->rows[order[i]], class = labels->classes ? labels->classes[row] : 0;
        lw_repeat *quarter = &quarters[(class + dealt[class]++) % QUARTERS];
        quarter->rows[quarter->count++] = row;
    }
}

/* NaN where a quarter holds no task. */
static lw_status error_of_quarters(lw_study *study, const lw_cells *cells, double *error,
                                   lw_error *err) {
    lw_repeat quarters[QUARTERS];
    deal_quarters(study, quarters);
    *error = 0;
    for (lw_repeat *quarter = quarters; quarter < quarters + QUARTERS; quarter++) {
        quarter->rank = LW_MIN(study->settings.rank, quarter->count / 2);
        lw_trial trial = lw_trial_new(study, quarter->rank);
        if (study->pool.failed) return lw_fail_memory(err);
        if (quarter->count >= 4) LW_TRY(lw_repeat_complete(study, quarter, err));
        if (quarter->y.columns == 0 || quarter->groups.count < 2) {
            *error = NAN;
            break;
        }
        LW_TRY(lw_trial_run_on(study, cells, study->best, quarter, &trial, err));
        *error += trial.figures[LW_ESTIMATED_ERROR] / QUARTERS;
    }
    return LW_OK;
}

static void add_finding(const lw_study *study, double gain, lw_result *result) {
    const char *name = study->data.layers->items[study->best].name;
    int64_t n = study->settings.samples;
    if (gain > HELPS)
        lw_finding_add(result, "more_labels_help", study->data.layers, &study->best, 1,
                       lw_json_format("More labels should help: in %s, going from %" PRId64
                                      " to %" PRId64 " samples cut the estimated error by %.0f%%.",
                                      name, n / QUARTERS, n, 100 * gain));
    else if (gain <= HARDLY_HELPS)
        lw_finding_add(result, "more_labels_hardly_help", study->data.layers, &study->best, 1,
                       lw_json_format("More labels are unlikely to help much: in %s, going from "
                                      "%" PRId64 " to %" PRId64
                                      " samples changed the estimated error by %+.0f%%.",
                                      name, n / QUARTERS, n, -100 * gain));
}

lw_status lw_study_more_labels(lw_study *study, lw_result *result, lw_error *err) {
    int64_t n = study->settings.samples;
    lw_result_set(result, "more_labels_gain", json_null());
    if (study->best < 0 || n < FEWEST_ROWS) return LW_OK;
    const lw_array *array = study->data.layers->items[study->best].array;
    lw_job_stage(&study->job, "analysing quarters",
                 QUARTERS *
                     lw_widths_work(n / QUARTERS, array->columns, study->settings.quantiles.count));
    lw_cells cells;
    double quarters;
    LW_TRY(lw_cells_open(&cells, array, err));
    lw_status status = error_of_quarters(study, &cells, &quarters, err);
    lw_cells_close(&cells);

    /* Where a quarter leaves next to no error, the ratio is one of rounding errors. */
    if (status != LW_OK || !(quarters > 1e-4)) return status;
    double gain = 1 - lw_study_trial(study, study->best, 0)->figures[LW_ESTIMATED_ERROR] / quarters;
    lw_result_set(result, "more_labels_gain", lw_json_real(gain));
    add_finding(study, gain, result);
    return LW_OK;
}
