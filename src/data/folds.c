#include "data/folds.h"

#include <stdlib.h>

#include "base/random.h"

typedef struct {
    double stratum;
    int64_t rank, group; /* the rank orders the groups of one stratum */
} ranked_group;

static int by_stratum(const void *first, const void *second) {
    const ranked_group *a = first, *b = second;
    if (a->stratum != b->stratum) return a->stratum < b->stratum ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static double mean_stratum(const lw_partition *groups, int64_t group, lw_strata strata) {
    const int64_t *members = lw_group_members(groups, group);
    double mean = 0;
    for (int64_t i = 0; i < lw_group_size(groups, group); i++) {
        double value = strata.classes ? (double)strata.classes[members[i]] : 0;
        if (strata.targets.data) value = lw_matrix_get(strata.targets, members[i], 0);
        mean += (value - mean) / (double)(i + 1);
    }
    return mean;
}

static int64_t smallest(const int64_t *sizes, int64_t count) {
    int64_t found = 0;
    for (int64_t fold = 1; fold < count; fold++)
        if (sizes[fold] < sizes[found]) found = fold;
    return found;
}

/* The groups are sorted by stratum, and each in turn joins the fold that is then the smallest.
 * Chance enters by shuffling within a stratum: a class, or a run of `count` like targets. */
lw_partition lw_folds_split(const lw_partition *groups, lw_strata strata, int64_t count,
                            uint64_t seed, lw_pool *pool) {
    count = LW_MIN(count, groups->count);
    if (pool->failed) return (lw_partition){0};
    int64_t positions = groups->starts[groups->count], *of = LW_NEW(pool, int64_t, positions);
    int64_t *sizes = LW_NEW(pool, int64_t, count), *order = LW_NEW(pool, int64_t, groups->count);
    ranked_group *sorted = LW_NEW(pool, ranked_group, groups->count);
    if (pool->failed) return (lw_partition){0};

    bool numeric = strata.targets.data;
    lw_random random = lw_random_stream(seed, "folds", 0);
    if (!numeric) lw_random_permutation(&random, order, groups->count);
    for (int64_t g = 0; g < groups->count; g++)
        sorted[g] = (ranked_group){mean_stratum(groups, g, strata), numeric ? g : order[g], g};
    qsort(sorted, groups->count, sizeof *sorted, by_stratum);
    for (int64_t i = 0; i < groups->count; i++) {
        int64_t place = i % count;
        if (numeric && place == 0)
            lw_random_permutation(&random, order, LW_MIN(count, groups->count - i));
        int64_t group = sorted[numeric ? i - place + order[place] : i].group;
        int64_t fold = smallest(sizes, count), size = lw_group_size(groups, group);
        sizes[fold] += size;
        for (int64_t j = 0; j < size; j++) of[lw_group_members(groups, group)[j]] = fold;
    }
    return lw_partition_of(of, positions, count, pool);
}
