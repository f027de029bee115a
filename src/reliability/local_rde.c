/* Local relevant dimension estimation (Montavon 2013, appendix C): around each query, the leading
 * components of the localised kernel are signal, and what they leave of the labels is noise. */
#include <math.h>
#include <omp.h>
#include <string.h>

#include "base/error.h"
#include "reliability/leading.h"
#include "reliability/problem.h"

/* Localities to try. The rows with weight number about the root of it, so the steps are wide. */
static const double FIRST_LOCALITY = 25, LOCALITY_STEP = 4;

/* The weight of the outermost neighbour, squared, from which on --neighbors changes the result. */
static const double CROWDED = 1e-4;

typedef struct {
    lw_neighbourhood around;
    lw_leading leading;
    double *projections; /* of the weighted labels on one component */
} worker;

typedef struct {
    lw_problem *problem;
    lw_pair_source source;
    worker *workers; /* one for each thread */
} estimator;

double lw_local_rde_memory(int64_t rows, int64_t features, int64_t neighbours) {
    return lw_neighbourhood_memory(rows, features, neighbours, lw_threads());
}

/* Sets the local mean, and in `squares` the squared norm of the labels, centred on it and weighted.
 * Returns the sum of the squared weights. */
static double centre_labels(const lw_neighbours *all, lw_matrix y, double *mean, double *squares) {
    double total = 0, total_square = 0;
    memset(mean, 0, y.columns * sizeof *mean);
    memset(squares, 0, y.columns * sizeof *squares);
    for (int64_t i = 0; i < all->count; i++) {
        const double *labels = lw_matrix_row(y, all->rows[i]), weight = all->weights[i];
        if (weight < 1e-12) continue;
        total += weight;
        for (int64_t j = 0; j < y.columns; j++) mean[j] += weight * labels[j];
    }
    for (int64_t j = 0; j < y.columns; j++) mean[j] /= total;
    for (int64_t i = 0; i < all->count; i++) {
        const double *labels = lw_matrix_row(y, all->rows[i]), square = pow(all->weights[i], 2);
        if (square < 1e-24) continue;
        total_square += square;
        for (int64_t j = 0; j < y.columns; j++) squares[j] += square * pow(labels[j] - mean[j], 2);
    }
    return total_square;
}

/* Fills `z` with the projections of the weighted labels on `vector`, and returns that of the
 * query's own row of the localised kernel. */
static double project(const lw_neighbourhood *around, const double *vector, lw_matrix y,
                      const double *centre, double *z) {
    const lw_neighbours *core = &around->core;
    double own = 0;
    memset(z, 0, y.columns * sizeof *z);
    for (int64_t i = 0; i < core->count; i++) {
        const double *labels = lw_matrix_row(y, core->rows[i]), part = vector[i] * core->weights[i];
        own += part * core->weights[i];
        for (int64_t j = 0; j < y.columns; j++) z[j] += part * (labels[j] - centre[j]);
    }
    /* The one power of the nearest row's weight that does not cancel. */
    return own * exp(-around->rate * around->nearest);
}

static void estimate(worker *work, lw_matrix y, bool is_far, double *mean, double *variance) {
    lw_leading *leading = &work->leading;
    double *z = work->projections, *centre = z + y.columns;
    double total_square = centre_labels(&work->around.all, y, centre, variance);
    memcpy(mean, centre, y.columns * sizeof *mean);
    leading->count = 0;
    /* Far from the data, the components would only extrapolate. */
    if (!is_far && work->around.core.count > 0) lw_leading_solve(leading, &work->around);
    for (int64_t i = 0; i < leading->count; i++) {
        double own = project(&work->around, lw_matrix_row(leading->vectors, i), y, centre, z);
        for (int64_t j = 0; j < y.columns; j++) {
            mean[j] += own * z[j] / leading->values[i];
            variance[j] -= z[j] * z[j];
        }
    }
    for (int64_t j = 0; j < y.columns; j++) variance[j] = fmax(variance[j], 0) / total_square;
}

static bool is_crowded(const lw_neighbourhood *around) {
    const lw_neighbours *all = &around->all;
    if (around->limit >= around->source->x.rows) return false;
    for (int64_t j = 0; j < all->count; j++)
        if (pow(all->weights[j], 2) < CROWDED) return false;
    return true;
}

static lw_status estimate_block(void *context, lw_queries *queries, int64_t first,
                                lw_matrix distances, lw_error *err) {
    const estimator *local = context;
    const lw_problem *problem = local->problem;
    int64_t crowded = 0;
    (void)err;
#pragma omp parallel for schedule(dynamic) reduction(+ : crowded)
    for (int64_t row = first; row < first + distances.rows; row++) {
        if (!lw_job_advance(problem->job, 0)) continue;
        worker *work = &local->workers[omp_get_thread_num()];
        uint64_t before = lw_subnormals_flush();
        lw_neighbourhood_open(&work->around, lw_matrix_row(distances, row - first),
                              queries->nearest[row]);
        if (isnan(problem->rate))
            lw_neighbourhood_at_locality(&work->around, problem->locality);
        else
            lw_neighbourhood_at_rate(&work->around, problem->rate);
        estimate(work, problem->y, queries->nearest[row] > problem->far_beyond,
                 lw_matrix_row(queries->mean, row), lw_matrix_row(queries->variance, row));
        crowded += is_crowded(&work->around);
        lw_subnormals_restore(before);
    }
    queries->crowded += crowded;
    return LW_OK;
}

static lw_status validate(estimator *local, lw_error *err) {
    lw_problem *problem = local->problem;
    LW_TRY(lw_queries_prepare(problem, &problem->held, err));
    return lw_sweep(problem, &problem->held, "validating", estimate_block, local, err);
}

/* Widens the neighbourhood for as long as that pays. */
static lw_status choose_locality(estimator *local, lw_error *err) {
    lw_problem *problem = local->problem;
    double most = pow((double)LW_MIN(problem->settings->neighbours, problem->x.rows - 1), 2) / 2;
    problem->locality = fmin(FIRST_LOCALITY, most);
    LW_TRY(validate(local, err));
    while (problem->locality * LOCALITY_STEP <= most) {
        lw_queries best = problem->held;
        double score = lw_held_score(problem);
        problem->locality *= LOCALITY_STEP;
        LW_TRY(validate(local, err));
        if (lw_held_score(problem) < score) continue;
        problem->locality /= LOCALITY_STEP;
        problem->held = best;
        break;
    }
    return LW_OK;
}

lw_status lw_local_rde(lw_problem *problem, lw_error *err) {
    const lw_reliability_settings *settings = problem->settings;
    lw_pool *pool = &problem->pool;
    estimator local = {.problem = problem, .workers = LW_NEW(pool, worker, lw_threads())};
    LW_TRY(lw_pair_source_create(problem->x, problem->job, pool, &local.source, err));
    for (int i = 0; !pool->failed && i < lw_threads(); i++)
        local.workers[i] =
            (worker){.around = lw_neighbourhood_new(&local.source, settings->neighbours, pool),
                     .leading = lw_leading_new(settings->neighbours, settings->components, pool),
                     .projections = LW_NEW(pool, double, 2 * problem->y.columns + LW_PAD)};
    if (pool->failed) return lw_fail_memory(err);
    bool is_open = isnan(problem->rate) && isnan(problem->locality);
    LW_TRY(is_open ? choose_locality(&local, err) : validate(&local, err));
    return lw_sweep(problem, &problem->test, "estimating", estimate_block, &local, err);
}
