#include "data/names/match.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "data/names/index.h"
#include "data/text/unicode.h"

lw_span lw_id_key(const char *name) {
    int64_t digits = (int64_t)strspn(name, "0123456789");
    const char *rest = name + digits;
    if (digits == 0 || (*rest && (*rest != '.' || rest[1 + strspn(rest + 1, "0")])))
        return lw_span_of(name);
    for (; digits > 1 && *name == '0'; digits--) name++;
    return (lw_span){name, digits};
}

static lw_span key_of(const char *name, lw_name_rule rule) {
    return name && rule.key ? rule.key(name) : lw_span_of(name);
}

static void count_if(bool found, int64_t position, lw_mismatch *mismatch) {
    if (found && mismatch->count++ == 0) mismatch->first = position;
}

bool lw_match_names(lw_names wanted, lw_names offered, lw_name_rule rule, lw_pool *pool,
                    lw_match *match) {
    if (!match->partner) {
        *match = (lw_match){LW_NEW(pool, int64_t, wanted.count), LW_NEW(pool, bool, wanted.count),
                            LW_NEW(pool, bool, offered.count)};
        if (match->partner) memset(match->partner, -1, wanted.count * sizeof *match->partner);
    }
    if (pool->failed) return false;
    bool open = false;
    for (int64_t i = 0; i < wanted.count; i++) open |= match->partner[i] < 0 && wanted.items[i];
    LW_LOCAL_POOL(forms);
    lw_name_index index = {.any_case = rule.any_case};
    for (int64_t j = 0; open && j < offered.count; j++)
        if (!(rule.any_case && match->taken[j]))
            lw_name_index_add(&index, key_of(lw_unicode_composed(offered.items[j], &forms), rule),
                              j);
    memset(match->taken, 0, offered.count * sizeof *match->taken);
    *match = (lw_match){match->partner, match->ambiguous, match->taken};
    for (int64_t i = 0; i < wanted.count; i++) {
        if (match->partner[i] < 0) {
            const char *name = lw_unicode_composed(wanted.items[i], &forms);
            lw_name_entry found = lw_name_index_find(&index, key_of(name, rule));
            match->partner[i] = found.first;
            match->ambiguous[i] = found.count > 1;
        }
        if (match->partner[i] >= 0) {
            match->matched++;
            count_if(match->taken[match->partner[i]], i, &match->shared);
            match->taken[match->partner[i]] = true;
        }
        count_if(match->partner[i] < 0 && wanted.items[i], i, &match->missing);
        count_if(match->ambiguous[i], i, &match->repeated);
    }
    for (int64_t j = 0; j < offered.count; j++)
        count_if(!match->taken[j] && offered.items[j], j, &match->extra);
    free(index.slots);
    pool->failed |= index.failed || forms.failed;
    return !pool->failed;
}

bool lw_names_equal(lw_names a, lw_names b, lw_name_rule rule) {
    for (int64_t i = 0; a.count == b.count && i < a.count; i++) {
        lw_span x = key_of(a.items[i], rule), y = key_of(b.items[i], rule);
        if (x.length != y.length || (x.length && memcmp(x.text, y.text, x.length) != 0))
            return false;
    }
    return a.count == b.count;
}

lw_phrase lw_names_listing(lw_names names, const bool *flags) {
    lw_phrase listing = {""};
    int64_t count = 0, listed = 0;
    int used = 0;
    for (int64_t i = 0; i < names.count; i++) {
        if ((flags && !flags[i]) || count++ >= LW_LISTED_NAMES || used > 120) continue;
        used += snprintf(listing.text + used, sizeof listing.text - used, "%s'%.60s'",
                         listed++ ? ", " : "", names.items[i] ? names.items[i] : "");
    }
    if (count > listed)
        snprintf(listing.text + used, sizeof listing.text - used, " and %" PRId64 " more",
                 count - listed);
    return listing;
}
