/* Stands in for malloc and its like in the whole process, so that one allocation can be failed. */
#ifndef LW_TESTS_FAULTS_HEAP_H
#define LW_TESTS_FAULTS_HEAP_H

#include <stdbool.h>
#include <stdint.h>

/* The first allocation of a run that was made from some chain of calls. */
typedef struct {
    int64_t number;
    uint64_t chain;
} heap_site;

/* Two chains count as one if their innermost `depth` calls within the program agree. Forked
 * children share the record of which chains were tried. */
void heap_prepare(int depth);

/* Each of these three holds until the next; the first two count allocations from 0 again. A survey
 * lists the sites, and fails none. */
void heap_survey(void);
void heap_fail(heap_site site, bool and_all_later);
void heap_rest(void);

/* What the last survey found that was not tried yet. */
int64_t heap_sites(const heap_site **sites);

/* Whether the last failure was made within a shared library of this name. */
bool heap_failed_in(const char *library);

/* Prints to standard error where the last failure was made. */
void heap_explain(void);

#endif
