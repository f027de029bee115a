/* The members of a tar archive that is in memory (POSIX ustar). */
#ifndef LW_EXPERIMENTS_DATA_TAR_H
#define LW_EXPERIMENTS_DATA_TAR_H

#include "base/array.h"

typedef struct {
    char name[257]; /* with its folders */
    const char *data;
    int64_t size;
} lw_tar_member;

/* Reads the member at `*offset`, which starts as 0, and moves on. False at the end of the archive,
 * and where it is cut short. */
bool lw_tar_next(const lw_array *bytes, int64_t *offset, lw_tar_member *member);

#endif
