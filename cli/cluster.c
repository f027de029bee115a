#include "cli/cluster.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/error.h"

lw_status cli_cluster_join(lw_team *team, const cli_cluster **cluster, lw_error *err) {
    const char *size = getenv("OMPI_COMM_WORLD_SIZE");
    if (!size || strtol(size, NULL, 10) < 2) return LW_OK;
    /* Found by the program's run path. Open MPI's own plug-ins need its symbols to be global. */
    void *module = dlopen("layerwise-mpi.so", RTLD_NOW | RTLD_GLOBAL);
    *cluster = module ? dlsym(module, "cli_cluster_module") : NULL;
    if (!*cluster)
        return lw_fail(err, LW_ERR_IO,
                       "this copy cannot run under mpirun (%s); install Open MPI's development "
                       "files and build it again",
                       dlerror());
    (*cluster)->join(team);
    return LW_OK;
}
