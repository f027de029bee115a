#include "tests/faults/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <layerwise/status.h>

/* A stack starts with three frames of our own: backtrace, `fails` and the allocator. */
enum { MOST_FRAMES = 64, OWN_FRAMES = 3, SLOTS = 1 << 18, MOST_SITES = 1 << 15 };

void *__interceptor_malloc(size_t size);
void *__interceptor_calloc(size_t count, size_t size);
void *__interceptor_realloc(void *block, size_t size);
int __interceptor_posix_memalign(void **block, size_t alignment, size_t size);
void __sanitizer_symbolize_pc(void *address, const char *format, char *text, size_t size);
extern char __executable_start[], etext[];

typedef struct {
    void *frames[MOST_FRAMES];
    int count;
} stack;

static _Atomic enum { RESTING, SURVEYING, FAILING } mode;
static _Thread_local bool busy; /* unwinding a stack may allocate */
static atomic_int_least64_t counted, found;
static atomic_bool struck;
static int chain_depth;
static _Atomic uint64_t *tried, surveyed[SLOTS];
static heap_site sites[MOST_SITES], chosen;
static bool lasting;
static stack failure;

/* The slot of a hash set that holds `chain`, or else the empty one where it belongs. */
static _Atomic uint64_t *slot_of(_Atomic uint64_t *set, uint64_t chain) {
    uint64_t at = (chain >> 32) % SLOTS;
    while (set[at] && set[at] != chain) at = (at + 1) % SLOTS;
    return &set[at];
}

static bool in_program(const void *address) {
    return (uintptr_t)address >= (uintptr_t)__executable_start &&
           (uintptr_t)address < (uintptr_t)etext;
}

static uint64_t chain_of(const stack *calls) {
    uint64_t hash = 1 + omp_in_parallel();
    for (int i = OWN_FRAMES, depth = 0; i < calls->count && depth < chain_depth; i++) {
        depth += in_program(calls->frames[i]);
        /* Of a library, only the call that allocates counts, or its recursions would be endless. */
        if (i <= OWN_FRAMES + 1 || in_program(calls->frames[i]))
            hash = (hash ^ (uintptr_t)calls->frames[i]) * 0x9e3779b97f4a7c15;
    }
    return hash | 1;
}

/* OpenMP and popt end the process when they get no memory, and HDF5 and matio may crash. */
static bool may_fail(const stack *calls) {
    static const char *const careful[] = {"/libc.",   "/libasan.", "/libjansson.", "/libz.",
                                          "/libzip.", "/libpng",   "/liblbfgs"};
    for (int i = OWN_FRAMES; i < calls->count && !in_program(calls->frames[i]); i++) {
        Dl_info about;
        bool known = false;
        if (!dladdr(calls->frames[i], &about)) return false;
        for (size_t k = 0; k < sizeof careful / sizeof *careful; k++)
            known |= strstr(about.dli_fname, careful[k]) != NULL;
        if (!known) return false;
    }
    return true;
}

static void note(const stack *calls, int64_t number) {
    uint64_t chain = chain_of(calls);
    if (*slot_of(tried, chain) || atomic_exchange(slot_of(surveyed, chain), chain) == chain) return;
    if (!may_fail(calls)) return;
    int64_t index = found++;
    if (index >= MOST_SITES) abort();
    sites[index] = (heap_site){number, chain};
}

static bool strike(const stack *calls) {
    if (!may_fail(calls)) return false;
    if (atomic_exchange(&struck, true)) return lasting;
    failure = *calls;
    return true;
}

__attribute__((noinline)) static bool fails(void) {
    if (mode == RESTING || busy) return false;
    int64_t number = counted++;
    if (mode == FAILING && (number < chosen.number || (struck && !lasting))) return false;
    int before = errno;
    stack calls;
    busy = true;
    calls.count = backtrace(calls.frames, MOST_FRAMES);
    if (mode == SURVEYING) note(&calls, number);
    bool failing = mode == FAILING && strike(&calls);
    busy = false;
    errno = failing ? ENOMEM : before;
    return failing;
}

LW_VISIBLE void *malloc(size_t size) {
    return fails() ? NULL : __interceptor_malloc(size);
}

LW_VISIBLE void *calloc(size_t count, size_t size) {
    return fails() ? NULL : __interceptor_calloc(count, size);
}

LW_VISIBLE void *realloc(void *block, size_t size) {
    return fails() ? NULL : __interceptor_realloc(block, size);
}

LW_VISIBLE int posix_memalign(void **block, size_t alignment, size_t size) {
    return fails() ? ENOMEM : __interceptor_posix_memalign(block, alignment, size);
}

/* The sanitizer's own versions of these two do not call malloc. */
LW_VISIBLE char *strndup(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    char *copy = fails() ? NULL : __interceptor_calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

LW_VISIBLE char *strdup(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = fails() ? NULL : __interceptor_malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void heap_prepare(int depth) {
    chain_depth = depth;
    tried = mmap(NULL, sizeof surveyed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (tried == MAP_FAILED) abort();
    backtrace(failure.frames, 1); /* loads the unwinder */
}

void heap_survey(void) {
    counted = found = failure.count = 0;
    mode = SURVEYING;
}

void heap_fail(heap_site site, bool and_all_later) {
    *slot_of(tried, site.chain) = site.chain;
    chosen = site;
    lasting = and_all_later;
    counted = failure.count = 0;
    struck = false;
    mode = FAILING;
}

void heap_rest(void) {
    mode = RESTING;
}

int64_t heap_sites(const heap_site **list) {
    *list = sites;
    return found;
}

bool heap_failed_in(const char *library) {
    Dl_info about;
    for (int i = OWN_FRAMES; i < failure.count; i++)
        if (dladdr(failure.frames[i], &about) && strstr(about.dli_fname, library)) return true;
    return false;
}

void heap_explain(void) {
    heap_rest();
    for (int i = OWN_FRAMES; i < failure.count && i < 14; i++) {
        char place[256];
        __sanitizer_symbolize_pc(failure.frames[i], "%f %S", place, sizeof place);
        dprintf(2, "    no memory for %s\n", place);
    }
}
