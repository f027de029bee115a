#include "data/text/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static char *map(const char *text, utf8proc_option_t options, lw_pool *pool) {
    utf8proc_uint8_t *mapped;
    options |= UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE;
    utf8proc_ssize_t length = utf8proc_map((const utf8proc_uint8_t *)text, 0, &mapped, options);
    pool->failed |= length == UTF8PROC_ERROR_NOMEM;
    char *kept = length < 0 ? NULL : lw_pool_format(pool, "%s", (const char *)mapped);
    free(mapped);
    return kept;
}

const char *lw_unicode_composed(const char *text, lw_pool *pool) {
    const unsigned char *at = (const unsigned char *)text;
    while (at && *at && *at < 0x80) at++;
    const char *composed = at && *at ? map(text, 0, pool) : NULL;
    return composed ? composed : text;
}

const char *lw_unicode_folded(const char *text, lw_pool *pool) {
    char *folded =
        text ? map(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE, pool) : NULL;
    if (!folded) return text;
    for (size_t length = strlen(folded); length > 1 && strchr(". ", folded[length - 1]);)
        folded[--length] = '\0';
    return folded;
}
