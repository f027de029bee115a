/* Times, inside one process, what bench_molecules.py cannot see from outside. Prints seconds.
 *
 *     molecule_rates kernel ROWS.npy WIDTH     the whole Laplacian kernel matrix, in float64
 *     molecule_rates predict MODEL MOLECULES   one call that predicts one molecule */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <layerwise/read.h>

#include "base/job.h"
#include "chem/molecules.h"
#include "data/cells.h"
#include "kernel/gram.h"
#include "kernel/pairwise.h"

enum { RUNS = 3, MOLECULES = 300 };

static lw_status time_kernel(const char *path, double width, lw_pool *pool, lw_error *err) {
    lw_array *array;
    lw_matrix rows;
    LW_TRY(lw_array_read(path, NULL, &array, err));
    lw_status status = lw_array_to_matrix(array, LW_FLOAT64, pool, &rows, err);
    lw_array_free(array);
    LW_TRY(status);
    double best = INFINITY, corner = 0;
    for (int run = 0; run < RUNS; run++) {
        double started = lw_seconds();
        lw_matrix kernel = lw_matrix_raw(pool, LW_FLOAT64, rows.rows, rows.rows);
        if (!kernel.data) return lw_fail_memory(err);
        LW_TRY(lw_pairwise_lower(LW_MANHATTAN, rows, LW_PAIRS_SET, kernel, err));
        lw_gram(kernel, width, kernel);
        lw_matrix_mirror(kernel);
        best = fmin(best, lw_seconds() - started);
        corner = lw_matrix_get(kernel, 0, rows.rows - 1);
    }
    printf("%g %.17g\n", best, corner);
    return LW_OK;
}

static lw_status predict_singly(const lw_molecule_model *model, const lw_molecules *set,
                                lw_pool *pool, lw_error *err) {
    double started = lw_seconds();
    for (int64_t i = 0; i < MOLECULES; i++) {
        lw_result *result;
        int64_t chosen = i * set->count / MOLECULES;
        const lw_molecules *one = lw_molecules_view(set, &chosen, 1, pool);
        if (!one) return lw_fail_memory(err);
        LW_TRY(lw_molecules_predict(model, one, NULL, &result, err));
        lw_result_free(result);
    }
    printf("%g\n", (lw_seconds() - started) / MOLECULES);
    return LW_OK;
}

static lw_status time_prediction(const char *model_path, const char *path, lw_pool *pool,
                                 lw_error *err) {
    lw_molecule_model *model;
    lw_molecules *set;
    LW_TRY(lw_molecule_model_load(model_path, &model, err));
    lw_status status = lw_molecules_read(&path, 1, NULL, &set, err);
    if (status == LW_OK) status = predict_singly(model, set, pool, err);
    lw_molecules_free(set);
    lw_molecule_model_free(model);
    return status;
}

int main(int count, char **words) {
    if (count != 4) return EXIT_FAILURE;
    lw_pool pool = {0};
    lw_error err;
    lw_status status = strcmp(words[1], "kernel") == 0
                           ? time_kernel(words[2], strtod(words[3], NULL), &pool, &err)
                           : time_prediction(words[2], words[3], &pool, &err);
    lw_pool_free(&pool);
    if (status != LW_OK) fprintf(stderr, "%s\n", err.cause);
    return status == LW_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
