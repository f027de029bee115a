/* Writing a file whole or not at all: a crash or a full disk leaves an earlier one as it was.
 * What a killed process leaves of the new one is removed when the same path is next written. */
#ifndef LW_IO_WRITE_OUTPUT_H
#define LW_IO_WRITE_OUTPUT_H

#include <stdio.h>

#include <layerwise/status.h>

typedef struct {
    FILE *stream; /* write here; errors are collected at the end */
    const char *path;
    char *target, *temporary; /* NULL for a device or a pipe, which is written directly */
} lw_output;

/* Borrows `path`. On failure there is nothing to close. */
lw_status lw_output_open(lw_output *output, const char *path, lw_error *err);

/* If `status` is LW_OK, puts the file in place; otherwise discards it and returns `status`. */
lw_status lw_output_close(lw_output *output, lw_status status, lw_error *err);

lw_status lw_output_write(const char *path, const void *data, int64_t size, lw_error *err);

/* Finds out before a long job, not after it, whether `path` may be written and has any room. */
lw_status lw_output_check(const char *path, lw_error *err);

#endif
