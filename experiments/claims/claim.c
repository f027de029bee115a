#include "experiments/claims/claim.h"

#include <stdio.h>
#include <string.h>

const char *const lw_claim_verdict_words[] = {"not run", "holds", "does not hold", "undecided"};

double lw_least_fall(const double *values, int count) {
    double least = INFINITY;
    for (int i = 1; i < count && !isnan(least); i++) {
        double fall = lw_fall(values[i - 1], values[i]);
        if (!(fall >= least)) least = fall;
    }
    return least;
}

lw_judgement lw_judge(const lw_claim *claim, const lw_evidence *evidence) {
    const lw_moments *values = &evidence->values;
    double control = evidence->controls.mean, margin = NAN;
    if (values->count == 0) return (lw_judgement){LW_NOT_RUN, NAN, NAN};
    if (values->count > 1)
        margin = lw_critical_t(values->count - 1) * lw_moments_deviation(values) /
                 sqrt((double)values->count);
    lw_judgement found = {LW_UNDECIDED, values->mean - margin, values->mean + margin,
                          control < claim->low || control > claim->high};
    if (values->count < LW_FEWEST_SEEDS) return found;
    if (found.high < claim->low || found.low > claim->high) found.verdict = LW_DOES_NOT_HOLD;
    if (found.low >= claim->low && found.high <= claim->high && found.control_fails)
        found.verdict = LW_HOLDS;
    return found;
}

lw_phrase lw_figure_text(double value) {
    lw_phrase out;
    snprintf(out.text, sizeof out.text, fabs(value) >= 999.5 ? "%.0f" : "%.3g",
             fabs(value) < 1e-12 ? 0 : value);
    return out;
}

lw_phrase lw_evidence_text(const lw_evidence *evidence, lw_judgement judgement) {
    lw_phrase out = lw_figure_text(evidence->values.mean);
    size_t length = strlen(out.text);
    if (!isnan(judgement.low))
        snprintf(out.text + length, sizeof out.text - length, " (%.40s to %.40s)",
                 lw_figure_text(judgement.low).text, lw_figure_text(judgement.high).text);
    return out;
}

lw_phrase lw_range_text(const lw_claim *claim) {
    lw_phrase out, low = lw_figure_text(claim->low), high = lw_figure_text(claim->high);
    if (claim->low == claim->high) return low;
    if (isinf(claim->high))
        snprintf(out.text, sizeof out.text, "at least %.40s", low.text);
    else if (isinf(claim->low))
        snprintf(out.text, sizeof out.text, "at most %.40s", high.text);
    else
        snprintf(out.text, sizeof out.text, "%.40s to %.40s", low.text, high.text);
    return out;
}
