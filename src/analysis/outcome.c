#include "analysis/outcome.h"

#include <math.h>

#define DOUBLES(type) ((int64_t)(sizeof(type) / sizeof(double)))

void lw_outcomes_allocate(lw_outcomes *o, lw_pool *pool) {
    o->size = DOUBLES(lw_score) + DOUBLES(lw_diagnostics) + (1 + o->widths) * DOUBLES(lw_figures) +
              o->buckets + 2 * o->targets + o->points + o->measures;
    o->numbers = LW_NEW(pool, double, lw_product(lw_product(o->layers, o->repeats), o->size));
    o->counts = LW_NEW(pool, int64_t, o->layers);
}

lw_outcome lw_outcome_of(const lw_outcomes *o, int64_t layer, int64_t repeat) {
    lw_outcome outcome = {o->numbers + (repeat * o->layers + layer) * o->size, .size = o->size,
                          .targets = o->targets};
    outcome.score = (lw_score *)outcome.numbers;
    outcome.diagnostics = (lw_diagnostics *)(outcome.score + 1);
    outcome.figures = (lw_figures *)(outcome.diagnostics + 1);
    outcome.widths = outcome.figures + 1;
    outcome.influence = (double *)(outcome.widths + o->widths);
    outcome.target_scores = outcome.influence + o->buckets;
    outcome.target_penalties = outcome.target_scores + o->targets;
    outcome.curve = outcome.target_penalties + o->targets;
    outcome.measures = outcome.curve + o->points;
    return outcome;
}

/* The cluster-robust variance: the sum over the groups of their squared influence. */
lw_estimate lw_outcomes_difference(const lw_outcomes *o, int64_t layer, int64_t other,
                                   int64_t groups) {
    int64_t count = other < 0 ? o->counts[layer] : LW_MIN(o->counts[layer], o->counts[other]);
    lw_outcome own = lw_outcome_of(o, layer, 0), base = lw_outcome_of(o, LW_MAX(other, 0), 0);
    int64_t step = o->layers * o->size;
    double weight = other >= 0, mean = 0, variance = 0;
    for (int64_t repeat = 0; repeat < count; repeat++)
        mean += lw_outcome_of(o, layer, repeat).score->value -
                weight * lw_outcome_of(o, LW_MAX(other, 0), repeat).score->value;
    for (int64_t bucket = 0; bucket < o->buckets; bucket++) {
        double sum = 0;
        for (int64_t at = bucket; at < count * step; at += step)
            sum += own.influence[at] - weight * base.influence[at];
        variance += sum * sum;
    }
    return (lw_estimate){mean / (double)count,
                         sqrt(variance * (double)groups / (double)(groups - 1)) / (double)count};
}
