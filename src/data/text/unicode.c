#include "data/text/unicode.h"

#include <stdlib.h>
#include <utf8proc.h>

const char *lw_unicode_composed(const char *text, lw_pool *pool) {
    const unsigned char *at = (const unsigned char *)text;
    while (at && *at && *at < 0x80) at++;
    if (!at || !*at) return text;
    utf8proc_uint8_t *composed;
    utf8proc_ssize_t length = utf8proc_map((const utf8proc_uint8_t *)text, 0, &composed,
                                           UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    pool->failed |= length == UTF8PROC_ERROR_NOMEM;
    const char *kept = length < 0 ? NULL : lw_pool_format(pool, "%s", (const char *)composed);
    free(composed);
    return kept ? kept : text;
}
