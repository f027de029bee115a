/* How every layer is treated: the settings with their defaults resolved, as the stages need them.
 */
#ifndef LW_ANALYSIS_METHOD_H
#define LW_ANALYSIS_METHOD_H

#include "analysis/outcome.h"
#include "analysis/rows/labelled.h"
#include "analysis/score/metrics.h"
#include "kernel/spectra/state.h"

typedef struct {
    lw_kernel_kind kernel;
    lw_scaling_kind scaling;
    bool center_kernel, always_double;
    lw_solver solver;
    lw_score_metric metric;

    bool spectrum; /* is wanted besides the score */
    lw_list quantiles;
    int64_t rank;
    int64_t components; /* the largest d that the estimates of every subsample consider */

    unsigned measures; /* a bit for each row of lw_measures */
    int64_t neighbors, coordinates;

    lw_job *job;
    const lw_team *team; /* where processes share each trial's rows; else NULL */
} lw_analysis_method;

/* One task's part in a trial. */
typedef struct {
    const lw_analysis_method *method;
    const lw_repeat *repeat;
    lw_outcome outcome;
} lw_trial_part;

/* A subsample of an open layer under the method's kernel. */
static inline lw_sample lw_method_sample(const lw_analysis_method *method, const lw_cells *cells,
                                         const char *name, lw_items rows) {
    return (lw_sample){
        cells, name, rows.at, rows.count, method->scaling, method->kernel, method->center_kernel};
}

/* The same, ready for its spectra. */
static inline lw_widths lw_method_widths(const lw_analysis_method *method, lw_sample sample) {
    return (lw_widths){sample,      &method->quantiles, method->rank, method->always_double,
                       method->job, method->solver,     method->team};
}

#endif
