/* Adjustments to the static OpenBLAS that is linked in, which no one else in the process sees.
 * cmake/dependencies.cmake has the linker send some of its internal calls here. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "linalg/blas.h"
#include "simd/isa.h"

#ifdef LW_PRIVATE_OPENBLAS
/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
extern int blas_cpu_number;
int __real_blas_thread_init(void);
int __real_exec_blas(long count, void *tasks);

enum { MOST_THREADS = 64 }; /* the least that the distributions build it for */

/* OpenBLAS would map 128 MB for each core as it loads, and under `ulimit -v` try for ever. A thread
 * with no buffer set aside takes one from the pool, which base/system/threads.c has filled. */
int __wrap_blas_thread_init(void) {
    blas_cpu_number = 0;
    int status = __real_blas_thread_init();
    blas_cpu_number = 1;
    return status;
}

/* After this, which comes at every fork, OpenBLAS would set the buffers aside after all. */
int __wrap_blas_thread_shutdown_(void) {
    return 0;
}

/* Every call passes OpenMP's thread count on to this. The original would set buffers aside again,
 * and release those of a job with more threads while that job is using them. */
void __wrap_goto_set_num_threads(int threads) {
    blas_cpu_number = LW_MIN(threads, MOST_THREADS);
}

/* OpenBLAS shares one call at a time among threads, and other callers would spin meanwhile. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void release_lock(void) {
    pthread_mutex_unlock(&lock);
}

int __wrap_exec_blas(long count, void *tasks) {
    take_lock();
    int status = __real_exec_blas(count, tasks);
    release_lock();
    return status;
}

__attribute__((constructor)) static void finish_calls_before_forks(void) {
    pthread_atfork(take_lock, release_lock, release_lock);
}

/* Recent versions queue the callers with OpenMP's locks as well, which do not survive a fork. */
void __wrap_blas_level3_thread_enter(void) {}
void __wrap_blas_level3_thread_leave(void) {}
/* NOLINTEND(bugprone-reserved-identifier) */

#ifdef __x86_64__
void gotoblas_dynamic_init(void);
void gotoblas_dynamic_quit(void);

/* OpenBLAS goes by the processor's model number, and gives one that is newer than itself the
 * kernels of 2005. Our copy is private, so it is told what the processor can do, as it loads. */
__attribute__((constructor)) static void suit_blas_to_processor(void) {
    __builtin_cpu_init();
    gotoblas_dynamic_init();
    lw_isa isa = lw_isa_best();
    const char *suitable = isa == LW_ISA_AVX512 ? "SkylakeX Cooperlake SapphireRapids"
                                                : "Haswell Zen SkylakeX Cooperlake SapphireRapids";
    if (isa == LW_ISA_PORTABLE || getenv("OPENBLAS_CORETYPE") || strstr(suitable, lw_blas_core()))
        return;
    setenv("OPENBLAS_CORETYPE", isa == LW_ISA_AVX512 ? "SkylakeX" : "Haswell", 1);
    gotoblas_dynamic_quit();
    gotoblas_dynamic_init();
    unsetenv("OPENBLAS_CORETYPE");
}
#endif
#endif
