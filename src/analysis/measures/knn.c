/* The held-out error of the mean label of the nearest rows of other groups. */
#include <math.h>

#include "analysis/measures/measure.h"
#include "base/error.h"

/* Lists the up to `k` nearest to row `i`, and returns their number. */
static int64_t find_neighbours(const lw_distances *distances, const int64_t *group_of, int64_t i,
                               int64_t k, int64_t *nearest) {
    int64_t found = 0;
    double farthest = INFINITY;
    for (int64_t j = 0; j < distances->pairs.rows; j++) {
        double distance = lw_distance(distances, i, j);
        if (distance >= farthest || group_of[j] == group_of[i]) continue;
        int64_t place = found < k ? found++ : k - 1;
        for (; place > 0 && lw_distance(distances, i, nearest[place - 1]) > distance; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = j;
        if (found == k) farthest = lw_distance(distances, i, nearest[k - 1]);
    }
    return found;
}

static lw_status measure(const lw_trial_input *input, lw_pool *pool, double *values,
                         lw_error *err) {
    lw_matrix y = input->subsample->targets.y,
              predicted = lw_matrix_new(pool, LW_FLOAT64, y.rows, y.columns);
    int64_t *nearest = LW_NEW(pool, int64_t, input->method->neighbors);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t i = 0; i < y.rows; i++) {
        double *mean = lw_matrix_row(predicted, i);
        int64_t found = find_neighbours(input->distances, input->subsample->groups.of, i,
                                        input->method->neighbors, nearest);
        for (int64_t k = 0; k < found; k++)
            for (int64_t j = 0; j < y.columns; j++)
                mean[j] += lw_matrix_get(y, nearest[k], j) / (double)found;
    }
    *values = lw_targets_error(&input->subsample->targets, predicted, NULL);
    return LW_OK;
}

const lw_measure lw_measure_knn = {LW_NEEDS_DISTANCES | LW_NEEDS_EXACT, .keys = {"knn_error"},
                                   .of_trial = measure};
