/* A trained energy model's layers, likelihood and samples. */
#include <math.h>

#include "model/energy/family.h"
#include "model/energy/partition.h"

enum { MOST_ROWS = 256, ESTIMATE_BEST = 0, ESTIMATE_EXACTLY, ESTIMATE_BY_ANNEALING, ESTIMATE_NOT };

static const double BLOCK_BYTES = 1 << 24;

const lw_setting lw_energy_score_table[] = {
    {"estimator", LW_SET_CHOICE, offsetof(lw_energy_scoring, estimator), "auto|exact|ais|none",
     "auto", "of the likelihood; exact integrates over up to two features"},
    {"runs", LW_SET_INTEGER, offsetof(lw_energy_scoring, runs), "N", "100",
     "runs of annealing in each direction", 2, 1e6},
    {"steps", LW_SET_INTEGER, offsetof(lw_energy_scoring, steps), "N", "2000", "steps of each run",
     1, 1e9},
    {0},
};

const lw_setting lw_energy_sample_table[] = {
    {"steps", LW_SET_INTEGER, offsetof(lw_energy_sampling, steps), "N", NULL,
     "Gibbs sweeps (default: 1000) or trajectories (100) for each sample", 1, 1e9},
    {0},
};

static const lw_energy *energy_of(const lw_model *model) {
    return &((const lw_energy_model *)model->own)->energy;
}

static int64_t block_rows(const lw_energy *energy) {
    return (int64_t)fmax(1, fmin(MOST_ROWS, BLOCK_BYTES / lw_energy_work_bytes(energy, 1)));
}

static lw_status open_chains(const lw_model *model, lw_request *request, int64_t count,
                             const char *purpose, lw_energy_chains *chains, lw_error *err) {
    return lw_energy_chains_create(energy_of(model), count, request->job->seed, purpose,
                                   "lower --runs, or use a smaller model", &request->pool, chains,
                                   err);
}

/* A sample's windows go side by side. */
static void join_windows(lw_matrix units, lw_matrix layer) {
    int64_t windows = layer.columns / units.columns;
    for (int64_t row = 0; row < layer.rows * windows; row++)
        lw_matrix_copy(
            lw_matrix_block(layer, row / windows, row % windows * units.columns, 1, units.columns),
            lw_matrix_rows(units, row, 1));
}

lw_status lw_energy_encode(const lw_model *model, lw_request *request, lw_matrix inputs,
                           const lw_matrix *layers, lw_error *err) {
    lw_energy_chains *chains = request->scratch;
    if (!chains) {
        if (!(request->scratch = chains = LW_NEW(&request->pool, lw_energy_chains, 1)))
            return lw_fail_memory(err);
        LW_TRY(open_chains(model, request, inputs.rows, "", chains, err));
    }
    bool spikes = chains->energy->kind == LW_SPIKE_GATES;
    lw_energy_chains_evaluate(chains, inputs, false);
    join_windows(chains->work.gates, layers[0]);
    if (model->layer_count > 1)
        join_windows(spikes ? chains->work.pulls : chains->work.means, layers[1]);
    if (model->layer_count > 2) {
        lw_matrix_copy(layers[2], layers[0]);
        lw_matrix_copy(lw_matrix_columns(layers[2], layers[0].columns, layers[1].columns),
                       layers[1]);
    }
    /* The expected slab, spike (r + slab_mean), is the pull with its sign turned. */
    for (int64_t i = 0; spikes && i < inputs.rows; i++) {
        float *slabs = lw_matrix_row(layers[1], i);
        for (int64_t k = 0; k < layers[1].columns; k++) slabs[k] = -slabs[k];
    }
    return LW_OK;
}

static lw_status anneal(const lw_model *model, lw_request *request, lw_log_z *forward,
                        lw_log_z *reverse, lw_error *err) {
    const lw_energy_scoring *settings = request->settings;
    lw_energy_chains chains;
    LW_TRY(open_chains(model, request, settings->runs, "annealing", &chains, err));
    lw_matrix states = lw_matrix_new(&request->pool, LW_FLOAT32, settings->runs, model->features);
    if (!states.data) return lw_fail_memory(err);
    lw_energy_annealing annealing = {&chains, states, 0.3};
    LW_TRY(lw_energy_anneal(&annealing, settings->steps, false, request->job, forward, err));

    lw_random random = lw_random_stream(request->job->seed, "starts", 0);
    for (int64_t i = 0; i < states.rows; i++)
        lw_loader_inputs(request->loader, NULL, lw_random_below(&random, request->loader->rows), 0,
                         lw_matrix_rows(states, i, 1));
    return lw_energy_anneal(&annealing, settings->steps, true, request->job, reverse, err);
}

static lw_status report_likelihood(const lw_model *model, lw_request *request, const double *values,
                                   lw_error *err) {
    int estimator = ((const lw_energy_scoring *)request->settings)->estimator;
    lw_log_z forward = {NAN}, reverse;
    if (estimator != ESTIMATE_BY_ANNEALING)
        LW_TRY(lw_energy_exact_log_z(energy_of(model), request->job, &forward.log_z, err));
    bool exact = !isnan(forward.log_z);
    if (!exact && estimator == ESTIMATE_EXACTLY)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "this model cannot be integrated; use --estimator ais");
    if (!exact) LW_TRY(anneal(model, request, &forward, &reverse, err));
    LW_TRY(lw_report_likelihood(request, values, lw_model_log_jacobian(model), forward,
                                exact ? NULL : &reverse, err));
    lw_result_set(request->result, "exact", json_boolean(exact));
    lw_result_set(request->result, "log_partition", lw_json_real(forward.log_z));
    return LW_OK;
}

lw_status lw_energy_score(const lw_model *model, lw_request *request, lw_error *err) {
    lw_matrix block = lw_request_start(request, "scoring", block_rows(energy_of(model)));
    double *values = LW_NEW(&request->pool, double, request->loader->rows); /* -F */
    lw_energy_chains chains;
    LW_TRY(open_chains(model, request, block.rows, "", &chains, err));
    while (lw_request_next(request, &block)) {
        lw_energy_chains_evaluate(&chains, block, false);
        for (int64_t i = 0; i < block.rows; i++)
            values[request->first + i] = -chains.terms[i].quadratic - chains.terms[i].units;
    }
    LW_TRY(lw_request_status(request, err));
    if (((const lw_energy_scoring *)request->settings)->estimator != ESTIMATE_NOT)
        LW_TRY(report_likelihood(model, request, values, err));
    return lw_report_rows(request, "free_energy", values, -1, 0, err);
}

/* The chains of the training have had all its steps to mix, so samples go on from there. */
lw_status lw_energy_sample(const lw_model *model, lw_request *request, lw_matrix samples,
                           lw_error *err) {
    const lw_energy_model *own = model->own;
    int64_t steps = ((const lw_energy_sampling *)request->settings)->steps;
    int64_t height = LW_MIN(block_rows(&own->energy), samples.rows);
    if (steps == LW_UNSET) steps = lw_energy_is_hamiltonian(&own->energy) ? 100 : 1000;
    lw_energy_chains chains;
    LW_TRY(open_chains(model, request, height, "sample", &chains, err));
    for (int64_t i = 0; i < samples.rows; i++)
        lw_matrix_copy(lw_matrix_rows(samples, i, 1),
                       lw_matrix_rows(own->states, i % own->states.rows, 1));
    lw_job_stage(request->job, "sampling", lw_product(samples.rows, steps));
    uint64_t number = 0;
    for (int64_t first = 0; first < samples.rows; first += height) {
        lw_matrix states = lw_matrix_rows(samples, first, LW_MIN(height, samples.rows - first));
        for (int64_t k = 0; k < steps; k++) {
            lw_energy_move(own, &chains, states, number++, own->step.data);
            if (!lw_job_advance(request->job, states.rows)) return lw_fail_cancelled(err);
        }
    }
    return LW_OK;
}
