/* The agreement is a sum over independent units. With the predictions held fixed, a unit's term
 * would under the null be that of a class drawn at random or, for numbers, have either sign. The
 * tail of such a sum follows from its cumulant generating function K: the rate I = max (tS - K(t))
 * stands for sqrt(2I) standard deviations, also where classes are rare or targets heavy-tailed. */
#include "analysis/score/significance.h"

#include <math.h>

#include "analysis/rows/dependence.h"

/* But predictions are not fixed: where a helps to predict b, b helps to predict a. That doubles the
 * variance at most, and a choice among classes passes on no more than 2/π of the excess. */
static const double INFLATION_OF_NUMBERS = 2, INFLATION_OF_CLASSES = 1 + M_2_PI;

static const double BEYOND_DOUBT = 150; /* a rate at which the search stops */
enum { STEPS = 24 };

/* Unit u takes values[k] with chances[k], for k from starts[u], and 0 with the chance that is left.
 */
typedef struct {
    double *values, *chances, observed;
    int64_t *starts, count;
} null_sum;

/* K(t), and its derivative in `*slope`. */
static double cumulant(const null_sum *sum, double t, double *slope) {
    double total = 0;
    *slope = 0;
    for (int64_t u = 0; u < sum->count; u++) {
        double top = 0, rest = 1, mass = 0, moment = 0;
        for (int64_t k = sum->starts[u]; k < sum->starts[u + 1]; k++)
            top = fmax(top, sum->values[k]);
        for (int64_t k = sum->starts[u]; k < sum->starts[u + 1]; k++) {
            double weight = sum->chances[k] * exp(t * (sum->values[k] - top));
            rest -= sum->chances[k];
            mass += weight;
            moment += weight * sum->values[k];
        }
        mass += fmax(rest, 0) * exp(-t * top);
        total += t * top + log(mass);
        *slope += moment / mass;
    }
    return total;
}

/* Every t gives a lower bound, so a rough search errs on the safe side. */
static double rate_of(const null_sum *sum) {
    double slope, squares = 0, rate = 0, low = 0, high = INFINITY;
    cumulant(sum, 0, &slope);
    for (int64_t k = 0; k < sum->starts[sum->count]; k++)
        squares += sum->chances[k] * pow(sum->values[k], 2);
    double t = (sum->observed - slope) / squares;
    for (int step = 0;
         t > 0 && isfinite(t) && step < STEPS && rate < BEYOND_DOUBT && low < 0.98 * high; step++) {
        rate = fmax(rate, t * sum->observed - cumulant(sum, t, &slope));
        *(slope < sum->observed ? &low : &high) = t;
        t = isinf(high) ? 2 * t : (low + high) / 2;
    }
    return rate;
}

static void add_value(null_sum *sum, double value, double chance) {
    int64_t k = sum->starts[sum->count + 1]++;
    sum->values[k] = value;
    sum->chances[k] = chance;
}

/* Each unit lies within one class and one stratum, and draws its class from that stratum. */
static void add_classes(const lw_predictions *p, const lw_partition *units,
                        const lw_partition *strata, null_sum *sum, lw_pool *pool) {
    const int64_t *truth = p->targets->classes;
    int64_t n = p->values.rows, columns = p->targets->y.columns;
    double *shares = LW_NEW(pool, double, strata->count *columns),
           *counts = LW_NEW(pool, double, columns), *votes = LW_NEW(pool, double, columns);
    if (pool->failed) return;
    for (int64_t i = 0; i < n; i++) {
        shares[strata->of[i] * columns + truth[i]] +=
            1 / (double)lw_group_size(strata, strata->of[i]);
        counts[truth[i]]++;
    }
    for (; sum->count < units->count; sum->count++) {
        const int64_t *members = lw_group_members(units, sum->count);
        int64_t size = lw_group_size(units, sum->count);
        sum->starts[sum->count + 1] = sum->starts[sum->count];
        for (int64_t k = 0; k < size; k++) {
            int64_t choice = p->classes[members[k]];
            votes[choice] += p->metric == LW_ACCURACY ? 1 : 1 / fmax(counts[choice], 1);
        }
        sum->observed += votes[truth[*members]];
        for (int64_t k = 0; k < size; k++) {
            int64_t choice = p->classes[members[k]];
            double share = shares[strata->of[*members] * columns + choice];
            if (votes[choice] > 0 && share > 0) add_value(sum, votes[choice], share);
            votes[choice] = 0;
        }
    }
}

/* A unit's term is the product of predictions and labels, both centred within their stratum. */
static void add_numbers(const lw_predictions *p, const lw_partition *units,
                        const lw_partition *strata, null_sum *sum, lw_pool *pool) {
    int64_t n = p->values.rows, columns = p->values.columns;
    double *predicted = LW_NEW(pool, double, strata->count *columns),
           *given = LW_NEW(pool, double, strata->count *columns),
           *terms = LW_NEW(pool, double, units->count);
    if (pool->failed) return;
    for (int64_t i = 0; i < n; i++) {
        double size = (double)lw_group_size(strata, strata->of[i]);
        for (int64_t j = 0, at = strata->of[i] * columns; j < columns; j++) {
            predicted[at + j] += lw_matrix_get(p->values, i, j) / size;
            given[at + j] += lw_targets_get(p->targets, i, j) / size;
        }
    }
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0, at = strata->of[i] * columns; j < columns; j++)
            terms[units->of[i]] += (lw_matrix_get(p->values, i, j) - predicted[at + j]) *
                                   (lw_targets_get(p->targets, i, j) - given[at + j]);
    for (; sum->count < units->count; sum->count++) {
        double term = fabs(terms[sum->count]) > 1e-13 ? terms[sum->count] : 0; /* not rounding */
        sum->starts[sum->count + 1] = sum->starts[sum->count];
        sum->observed += term;
        add_value(sum, term, 0.5);
        add_value(sum, -term, 0.5);
    }
}

static double p_value(const lw_predictions *p, lw_partition units, const lw_partition *strata,
                      lw_pool *pool) {
    int64_t n = p->values.rows;
    if (p->classes) {
        lw_partition classes = lw_partition_by_id(p->targets->classes, NULL, n, pool);
        units = lw_partition_meet(&units, &classes, pool);
    }
    null_sum sum = {LW_NEW(pool, double, 2 * n), LW_NEW(pool, double, 2 * n),
                    .starts = LW_NEW(pool, int64_t, n + 1)};
    if (!pool->failed) (p->classes ? add_classes : add_numbers)(p, &units, strata, &sum, pool);
    if (pool->failed) return 1;
    return erfc(sqrt(rate_of(&sum) / (p->classes ? INFLATION_OF_CLASSES : INFLATION_OF_NUMBERS))) /
           2;
}

/* A few groups say too little by themselves, so the blocks within them are asked too. */
double lw_significance(const lw_predictions *predictions, const lw_partition *groups,
                       const lw_partition *blocks, lw_pool *pool) {
    int64_t n = predictions->values.rows;
    lw_partition all = lw_partition_of(LW_NEW(pool, int64_t, n), n, 1, pool);
    double between = p_value(predictions, *groups, &all, pool);
    if (groups->count > LW_FEW_GROUPS || groups->largest == 1) return between;
    double within = p_value(predictions, lw_partition_meet(blocks, groups, pool), groups, pool);
    return fmin(1, 2 * fmin(between, within));
}
