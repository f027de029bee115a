#include "analysis/verdict/verdict.h"

#include <math.h>

#include "data/moments.h"

static const double SIGNAL_LEVEL = 0.01;

/* Related rows, or a rare class whose rows take a component each, flatter the spectrum if its
 * estimated error is under this share of the held-out one, less the slack. */
static const double FLATTERED_SHARE = 0.85, FLATTERED_SLACK = 0.02;

double lw_verdict_lead(const lw_verdict *verdict, int64_t layer, int64_t other) {
    int64_t groups = verdict->first->scored.groups.count;
    lw_estimate difference = lw_outcomes_difference(verdict->outcomes, layer, other, groups);
    /* Layers that differ by rounding alone tie, however steadily they differ. */
    return difference.mean / (lw_critical_t(groups - 1) * difference.error + 1e-4);
}

static lw_layer_verdict judge(const lw_verdict *verdict, int64_t layer) {
    const lw_subsample *scored = &verdict->first->scored, *spectral = &verdict->first->spectral;
    lw_layer_verdict v = {
        lw_outcomes_difference(verdict->outcomes, layer, -1, scored->groups.count)};
    double share = 1 / (double)verdict->repeats, log_p = 0, lead = 0;
    for (int64_t repeat = 0; repeat < verdict->repeats; repeat++) {
        lw_outcome outcome = lw_outcome_of(verdict->outcomes, layer, repeat);
        log_p += share * log(outcome.score->p_value); /* subsamples overlap, so no product */
        lead += outcome.score->value - outcome.score->chance;
        v.squared_error += share * outcome.score->squared_error;
        v.estimated_error += share * outcome.figures->estimated_error;
        v.components += share * outcome.figures->components;
    }
    /* Bonferroni's adjustment. Predictions may follow the labels and still not beat guessing. */
    v.p_value = lead > 0 ? fmin(1, exp(log_p) * (double)verdict->outcomes->layers) : 1;
    v.signal = v.p_value < SIGNAL_LEVEL;
    double unseen = INFINITY;
    for (int64_t repeat = 0; repeat < verdict->outcomes->counts[layer]; repeat++)
        unseen = fmin(unseen, lw_outcome_of(verdict->outcomes, layer, repeat).score->unseen_error);
    v.score.error = fmax(v.score.error, unseen);
    v.has_figures =
        verdict->method->spectrum &&
        ((spectral->groups.largest == 1 && !spectral->form.balance) ||
         v.estimated_error >= FLATTERED_SHARE * fmin(v.squared_error, 1) - FLATTERED_SLACK);
    return v;
}

/* Of equal scores, the one with the surer predictions is better. */
static int64_t best_except(const lw_verdict *verdict, int64_t excepted) {
    int64_t best = -1;
    for (int64_t i = 0; i < verdict->outcomes->layers; i++) {
        if (i == excepted || !verdict->layers[i].signal) continue;
        const lw_layer_verdict *layer = &verdict->layers[i],
                               *rival = &verdict->layers[LW_MAX(best, 0)];
        double lead = layer->score.mean - rival->score.mean;
        if (best < 0 || lead > 1e-9 ||
            (lead > -1e-9 && layer->squared_error < rival->squared_error - 1e-6))
            best = i;
    }
    return best;
}

void lw_verdict_reach(lw_verdict *verdict) {
    int64_t count = verdict->outcomes->layers;
    verdict->chance = 0;
    for (int64_t repeat = 0; repeat < verdict->repeats; repeat++)
        verdict->chance +=
            lw_outcome_of(verdict->outcomes, 0, repeat).score->chance / (double)verdict->repeats;
    for (int64_t i = 0; i < count; i++) verdict->layers[i] = judge(verdict, i);
    verdict->best = best_except(verdict, -1);
    verdict->second = best_except(verdict, verdict->best);
    for (int64_t i = 0; i < count; i++)
        verdict->layers[i].tied = i != verdict->best && verdict->layers[i].signal &&
                                  lw_verdict_lead(verdict, verdict->best, i) <= 1;
}
