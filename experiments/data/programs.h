/* Downloads and checksums, through the programs curl and sha256sum. No shell is involved. */
#ifndef LW_EXPERIMENTS_DATA_PROGRAMS_H
#define LW_EXPERIMENTS_DATA_PROGRAMS_H

#include <stdio.h>

#include "base/array.h"
#include "base/job.h"

/* Writes what an HTTP or HTTPS address gives to `out`, and counts the bytes as the job's progress.
 * Fails with LW_ERR_IO and curl's reason, with LW_ERR_DATA past `limit` bytes, and if the job is
 * cancelled. */
lw_status lw_download(const char *url, int64_t limit, FILE *out, lw_job *job, lw_error *err);

/* A file's SHA-256, in hexadecimal digits. */
lw_status lw_sha256(const char *path, lw_phrase *digest, lw_error *err);

#endif
