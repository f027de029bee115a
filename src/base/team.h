/* Several processes that run one job, as the ranks of an MPI communicator do.
 * All that they need of each other is a sum, which is a
 * callback, so the library itself knows no MPI. */
#ifndef LW_BASE_TEAM_H
#define LW_BASE_TEAM_H

#include <stdbool.h>

#include <layerwise/status.h>

/* {0} is a process by itself. */
typedef struct {
    int member, members;
    int neighbours; /* the members on this machine, who share its memory */

    /* Every member calls it in turn, and gets the sums over all of them. */
    void (*sum)(double *values, int64_t count);
} lw_team;

static inline bool lw_team_is_shared(const lw_team *team) {
    return team && team->members > 1;
}

/* Both do nothing for a team of one, or NULL. */
void lw_team_sum(const lw_team *team, double *values, int64_t count);

/* Whether `holds` is true for any member. All of them must ask, and all then take the same path. */
bool lw_team_any(const lw_team *team, bool holds);

/* This member's even share of `total` things in a row. */
void lw_team_share(const lw_team *team, int64_t total, int64_t *first, int64_t *end);

#endif
