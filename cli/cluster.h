/* Running under mpirun. MPI lies in a module of its own, loaded only then, so that the program
 * starts as fast and runs as well where there is none. */
#ifndef LW_CLI_CLUSTER_H
#define LW_CLI_CLUSTER_H

#include "base/team.h"

/* What the module exports, under the name cli_cluster_module. */
typedef struct {
    void (*join)(lw_team *team);

    /* A status other than 0 ends every process of the job, and does not return. */
    void (*leave)(int exit_status);
} cli_cluster;

/* Joins the other processes if mpirun started several; otherwise leaves `team` as it is. */
lw_status cli_cluster_join(lw_team *team, const cli_cluster **cluster, lw_error *err);

#endif
