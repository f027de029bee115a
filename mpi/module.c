/* All that layerwise needs of MPI. An error in MPI itself ends the job, as is its default. */
#include <mpi.h>
#include <stddef.h>

#include "cli/cluster.h"

enum { MOST_AT_ONCE = 1 << 24 };

static void sum(double *values, int64_t count) {
    for (int64_t done = 0; done < count; done += MOST_AT_ONCE) {
        int part = count - done < MOST_AT_ONCE ? (int)(count - done) : MOST_AT_ONCE;
        MPI_Allreduce(MPI_IN_PLACE, values + done, part, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}

static void join(lw_team *team) {
    int provided;
    MPI_Comm machine;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &team->member);
    MPI_Comm_size(MPI_COMM_WORLD, &team->members);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_size(machine, &team->neighbours);
    MPI_Comm_free(&machine);
    team->sum = sum;
}

static void leave(int exit_status) {
    if (exit_status != 0) MPI_Abort(MPI_COMM_WORLD, exit_status);
    MPI_Finalize();
}

LW_VISIBLE const cli_cluster cli_cluster_module = {join, leave};
