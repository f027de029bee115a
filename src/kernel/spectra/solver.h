/* The choice between the exact solver and Nyström's approximation, by memory and by time. */
#ifndef LW_KERNEL_SPECTRA_SOLVER_H
#define LW_KERNEL_SPECTRA_SOLVER_H

#include "data/result.h"

typedef enum { LW_SOLVER_AUTO, LW_SOLVER_EXACT, LW_SOLVER_NYSTROM } lw_solver_kind;

typedef struct {
    int kind; /* an lw_solver_kind */
    int64_t landmarks;
    const char *memory;
} lw_solver_settings;

extern const lw_setting lw_solver_table[];

/* The size of a job. Bytes are what the caller knows that it needs; the choice adds the
 * approximation's own. */
typedef struct {
    const char *title; /* "analysing 60000 samples" */
    const lw_layers *layers;
    int64_t samples, rank, columns;
    int widths;
    lw_type type;
    double exact_bytes, approximate_bytes;
    double bytes_per_landmark_pair;
    int64_t folds;           /* of a streamed score; 0 if there is no score */
    const char *needs_exact; /* the option that does, or NULL */
} lw_solver_problem;

typedef struct {
    double memory;     /* bytes that the job may use */
    int64_t landmarks; /* 0 for the exact solver */
    int64_t fallback; /* landmarks for a layer that calls for float64 and then does not fit, or 0 */
} lw_solver;

/* Refuses a job that fits neither way. All members of the job's team come to the same choice. */
lw_status lw_solver_choose(const lw_solver_settings *settings, const lw_solver_problem *problem,
                           const lw_job *job, lw_solver *solver, lw_error *err);

/* Sets "solver" and "landmarks", which is 0 where no layer was approximated. */
void lw_solver_record(int64_t landmarks, lw_result *result);

#endif
