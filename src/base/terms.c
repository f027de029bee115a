#include "base/terms.h"

#include <fnmatch.h>
#include <string.h>

static char *end_of_term(char *at) {
    for (int depth = 0; *at && (*at != ',' || depth > 0); at++)
        depth += !!strchr("({[", *at) - !!strchr(")}]", *at);
    return at;
}

lw_terms lw_terms_split(const char *list, lw_pool *pool) {
    if (!list) return (lw_terms){0};
    int64_t most = (int64_t)strlen(list) / 2 + 1;
    char *at = lw_pool_format(pool, "%s", list);
    lw_terms terms = {LW_NEW(pool, char *, most), LW_NEW(pool, bool, most)};
    while (at && terms.items && terms.used && *(at += strspn(at, " ,"))) {
        char *end = end_of_term(at), *next = end + (*end == ',');
        while (end[-1] == ' ') end--;
        *end = '\0';
        terms.items[terms.count++] = at;
        at = next;
    }
    return terms;
}

bool lw_term_matches(const char *term, const char *name) {
    return name && (strcmp(term, name) == 0 || fnmatch(term, name, 0) == 0);
}
