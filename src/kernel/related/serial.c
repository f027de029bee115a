/* For a row, the distance to the next of its kind is ranked among those to k others. If rows are
 * independent, the rank is uniform on 0 ... k: a mean of k/2 and a variance of k(k + 2)/12. */
#include "kernel/related/serial.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/random.h"

enum { PROBED_ROWS = 1000, RIVALS = 6, FEATURES = 256 };

/* Standard deviations. Independent rows pass this about once in 10^5 layers. */
static const double LEAST_EVIDENCE = 4.25;

typedef struct {
    double target;
    int64_t kind, tie_breaker, position;
} sorted_row;

typedef struct {
    const lw_partition *kinds;
    sorted_row *sorted; /* by kind, then by target, then at random */
    int64_t *place;     /* of each position there */
    bool by_target;
    lw_random random;
    lw_pair *pairs; /* for each probed row: the next, and then the rivals */
    int64_t count;
} probes;

static int by_kind_and_target(const void *first, const void *second) {
    const sorted_row *a = first, *b = second;
    if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
    if (a->target != b->target) return a->target < b->target ? -1 : 1;
    return (a->tie_breaker > b->tie_breaker) - (a->tie_breaker < b->tie_breaker);
}

/* The rivals are the neighbours of `next` in the sorted order. By target they lie between it and
 * `row`; otherwise that order is random, and any will do. */
static void add_probe(probes *p, int64_t row, int64_t next) {
    int64_t kind = p->kinds->of[row], start = p->kinds->starts[kind],
            size = lw_group_size(p->kinds, kind), from = p->place[next], added = 0;
    int64_t step = p->place[row] > from ? 1 : -1;
    for (int64_t k = 1; k < size && added < RIVALS; k++) {
        int64_t rival = p->sorted[start + (from - start + step * k + size) % size].position;
        if (rival == row && p->by_target) break;
        if (rival != row) p->pairs[p->count + ++added] = (lw_pair){row, rival};
    }
    if (added == 0) return;
    p->pairs[p->count] = (lw_pair){row, next};
    p->count += 1 + added;
}

static void choose_probes(probes *p, const double *targets, int64_t n, lw_pool *pool) {
    const lw_partition *kinds = p->kinds;
    int64_t *order = LW_NEW(pool, int64_t, n);
    if (pool->failed) return;
    lw_random_permutation(&p->random, order, n);
    for (int64_t i = 0; i < n; i++)
        p->sorted[i] = (sorted_row){targets ? targets[i] : 0, kinds->of[i], order[i], i};
    qsort(p->sorted, n, sizeof *p->sorted, by_kind_and_target);
    for (int64_t i = 0; i < n; i++) p->place[p->sorted[i].position] = i;
    int64_t probed = LW_MIN(n - 1, PROBED_ROWS);
    for (int64_t k = 0; k < probed; k++) {
        const int64_t *member = kinds->members + k * (n - 1) / probed;
        if (kinds->of[member[0]] == kinds->of[member[1]]) add_probe(p, member[0], member[1]);
    }
}

/* By how many standard deviations the next rows are nearer than their rivals. */
static double evidence(const lw_pair *pairs, int64_t count) {
    double lead = 0, variance = 0;
    for (int64_t next = 0, end; next < count; next = end) {
        for (end = next + 1; end < count && pairs[end].first == pairs[next].first; end++)
            lead += ((pairs[end].distance > pairs[next].distance) -
                     (pairs[end].distance < pairs[next].distance)) /
                    2.0;
        variance += (double)((end - next - 1) * (end - next + 1)) / 12;
    }
    return lead / sqrt(variance);
}

lw_status lw_serial_test(const lw_layer_rows *of, const lw_partition *kinds, const double *targets,
                         bool *dependent, lw_error *err) {
    LW_LOCAL_POOL(pool);
    int64_t n = of->rows.count, last = of->layers->count - 1;
    probes p = {kinds,
                LW_NEW(&pool, sorted_row, n),
                LW_NEW(&pool, int64_t, n),
                targets != NULL,
                lw_random_stream(0, "serial dependence", 0),
                LW_NEW(&pool, lw_pair, (int64_t)PROBED_ROWS * (1 + RIVALS))};
    choose_probes(&p, targets, n, &pool);
    lw_status status = pool.failed ? lw_fail_memory(err) : LW_OK;
    *dependent = false;
    for (int64_t layer = last; status == LW_OK && p.count > 0 && !*dependent;
         layer = layer == last ? last / 2 : 0) {
        status = lw_pairs_measure(of, layer, FEATURES, p.pairs, p.count, err);
        *dependent = status == LW_OK && evidence(p.pairs, p.count) > LEAST_EVIDENCE;
        if (layer == 0) break;
    }
    return status;
}
