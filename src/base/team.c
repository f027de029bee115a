#include "base/team.h"

void lw_team_sum(const lw_team *team, double *values, int64_t count) {
    if (lw_team_is_shared(team)) team->sum(values, count);
}

bool lw_team_any(const lw_team *team, bool holds) {
    double count = holds;
    lw_team_sum(team, &count, 1);
    return count > 0;
}

void lw_team_share(const lw_team *team, int64_t total, int64_t *first, int64_t *end) {
    bool shared = lw_team_is_shared(team);
    *first = shared ? total * team->member / team->members : 0;
    *end = shared ? total * (team->member + 1) / team->members : total;
}
