/* One run of a command within this process, and all that came of it. */
#ifndef LW_TESTS_FAULTS_RUN_H
#define LW_TESTS_FAULTS_RUN_H

#include <stdbool.h>

#include <layerwise/status.h>

enum { MOST_WORDS = 64, MOST_FILES = 8, MOST_PRINTED = 1 << 20 };

typedef struct {
    char name[256];
    uint64_t hash;
} written;

typedef struct {
    int exit_status;
    lw_error err;
    char printed[MOST_PRINTED], complaint[4096]; /* standard output and standard error */
    written files[MOST_FILES];                   /* in out/ */
    int file_count;
    bool leaked;
} outcome;

/* Lays in out/ what the command expects there, runs it after `start`, and empties out/ again or,
 * with `keep`, moves its files to the current folder. `words` ends with NULL. */
void run_command(const char **words, void (*start)(void), bool keep, outcome *result);

uint64_t hash_of_file(const char *path);

/* The seconds that pass with each look at the clock. */
extern double clock_tick;

/* In inputs.c: writes the files that the commands read. */
bool make_inputs(void);

/* In binding.c: the calls that only a binding to another language makes. It prints their results.
 */
lw_status call_as_binding(lw_error *err);

#endif
