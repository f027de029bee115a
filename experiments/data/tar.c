#include "experiments/data/tar.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 512, SIZE_AT = 124, SIZE_DIGITS = 12, MAGIC_AT = 257, PREFIX_AT = 345 };

bool lw_tar_next(const lw_array *bytes, int64_t *offset, lw_tar_member *member) {
    if (*offset + BLOCK > bytes->rows) return false;
    const char *header = (const char *)bytes->data + *offset;
    const char *prefix = memcmp(header + MAGIC_AT, "ustar", 6) == 0 ? header + PREFIX_AT : "";
    char octal[SIZE_DIGITS + 1] = "";
    memcpy(octal, header + SIZE_AT, SIZE_DIGITS);
    *member = (lw_tar_member){.data = header + BLOCK, .size = strtoll(octal, NULL, 8)};
    snprintf(member->name, sizeof member->name, "%.155s%s%.100s", prefix, *prefix ? "/" : "",
             header);
    if (!*header || member->size < 0 || member->size > bytes->rows - *offset - BLOCK) return false;
    *offset += BLOCK + lw_round_up(member->size, BLOCK);
    return true;
}
