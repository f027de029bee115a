#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

void *lw_allocate(int64_t count, size_t size) {
    int64_t bytes = lw_product(count, (int64_t)size);
    void *block = NULL;
    bool large = bytes >= 2 * HUGE_PAGE;
    if (bytes < 0 || posix_memalign(&block, large ? HUGE_PAGE : CACHE_LINE, LW_MAX(bytes, 1)))
        return NULL;
#ifdef MADV_HUGEPAGE
    /* Faulting a Gram matrix in by small pages takes longer than filling it. */
    if (large) madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block;
}

bool lw_reserve(void *items, int64_t *capacity, int64_t needed, size_t size) {
    if (needed <= *capacity) return true;
    int64_t grown = LW_MAX(needed, *capacity + *capacity / 2 + 8);
    int64_t bytes = lw_product(grown, (int64_t)size);
    void *block;
    memcpy(&block, items, sizeof block);
    if (bytes <= 0 || !(block = realloc(block, bytes))) return false;
    memcpy(items, &block, sizeof block);
    *capacity = grown;
    return true;
}

/* The list grows second, so that a pool whose only allocation failed holds nothing. */
void *lw_pool_raw(lw_pool *pool, int64_t count, size_t size) {
    void *block = lw_allocate(count, size);
    if (block && lw_reserve(&pool->blocks, &pool->capacity, pool->count + 1, sizeof *pool->blocks))
        return pool->blocks[pool->count++] = block;
    free(block);
    pool->failed = true;
    return NULL;
}

void *lw_pool_zeroed(lw_pool *pool, int64_t count, size_t size) {
    void *block = lw_pool_raw(pool, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

char *lw_pool_format(lw_pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = lw_pool_raw(pool, length < 0 ? -1 : (int64_t)length + 1, 1);
    if (!text) return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void lw_pool_free(lw_pool *pool) {
    for (int64_t i = 0; i < pool->count; i++) free(pool->blocks[i]);
    free(pool->blocks);
    *pool = (lw_pool){0};
}

/* The number after `key` at the start of a line of a kernel file, or NaN. */
static double kernel_figure(const char *path, const char *key) {
    FILE *file = fopen(path, "re");
    if (!file) return NAN;
    double figure = NAN;
    char line[256];
    while (isnan(figure) && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        char *start = line + strlen(key), *end;
        long long value = strtoll(start, &end, 10);
        if (end != start) figure = (double)value;
    }
    fclose(file);
    return figure;
}

double lw_memory_available(void) {
    /* fmin passes over the NaN of each limit that this system does not have. */
    double page = sysconf(_SC_PAGESIZE), bytes = page * sysconf(_SC_PHYS_PAGES);
    bytes = fmin(bytes, 1024 * kernel_figure("/proc/meminfo", "MemAvailable:"));
    bytes = fmin(bytes, kernel_figure("/sys/fs/cgroup/memory.max", "") -
                            kernel_figure("/sys/fs/cgroup/memory.stat", "anon "));
    bytes = fmin(bytes, kernel_figure("/sys/fs/cgroup/memory/memory.limit_in_bytes", "") -
                            kernel_figure("/sys/fs/cgroup/memory/memory.stat", "total_rss "));
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        bytes = fmin(bytes, limit.rlim_cur - page * kernel_figure("/proc/self/statm", ""));
    return fmax(bytes, 0);
}

lw_status lw_memory_check(double bytes, const char *job, const char *advice, lw_error *err) {
    double available = lw_memory_available();
    if (bytes <= available) return LW_OK;
    return lw_fail(err, LW_ERR_MEMORY, "%s needs %.1f GB of memory, and %.1f GB is available; %s",
                   job, bytes / 1e9, available / 1e9, advice);
}
