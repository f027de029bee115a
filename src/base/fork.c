/* A forked child inherits GNU OpenMP's record of its threads but not the threads, and would wait
 * for them for ever. So they are ended before a fork; either process starts new ones on demand. */
#include <omp.h>
#include <pthread.h>

static void end_threads(void) {
    omp_pause_resource_all(omp_pause_soft);
}

__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(end_threads, NULL, NULL);
}
