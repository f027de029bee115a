/* The one matcher of rows and columns by name. It pairs two lists and counts what did not pair;
 * whether that is an error, a note or nothing is for the caller to say. */
#ifndef LW_DATA_NAMES_MATCH_H
#define LW_DATA_NAMES_MATCH_H

#include "base/array.h"
#include "data/text/span.h"

typedef struct {
    const char *const *items; /* borrowed; NULL where a row or column has no name */
    int64_t count;
} lw_names;

/* When two names are the same. {0} compares their text, in whichever Unicode form. */
typedef struct {
    lw_span (*key)(const char *name); /* the part that counts; a NULL text matches nothing */
    bool any_case;
} lw_name_rule;

/* The key of an id: 7, 007 and 7.0 are one. It is taken from the digits, so any number of them
 * stays exact. */
lw_span lw_id_key(const char *name);

typedef struct {
    int64_t count, first; /* `first` is a position, and means nothing while `count` is 0 */
} lw_mismatch;

typedef struct {
    int64_t *partner; /* for each wanted name: the first offered position that has it, or -1 */
    bool *ambiguous;  /* for each wanted name: whether a later position has it too */
    bool *taken;      /* for each offered name: whether it is a partner */
    int64_t matched;  /* wanted names with a partner */
    lw_mismatch missing, repeated; /* wanted names that have no partner, and that are ambiguous */
    lw_mismatch shared;            /* wanted names whose partner is also that of an earlier one */
    lw_mismatch extra;             /* offered names that are no partner */
} lw_match;

/* Finds each of `wanted` among `offered`, in time linear in their lengths. Start `match` from {0};
 * its lists belong to `pool`. False, and the pool says so, if memory runs out.
 *
 * A further call with the same `match` and lists of the same lengths tries another spelling or rule
 * on the names that still have no partner. With `any_case` it passes over the offered names that
 * are taken: CO and Co are different molecules. A list matched with itself shows its repeats. */
bool lw_match_names(lw_names wanted, lw_names offered, lw_name_rule rule, lw_pool *pool,
                    lw_match *match);

/* Whether the lists have the same keys, byte by byte, in the same order. */
bool lw_names_equal(lw_names a, lw_names b, lw_name_rule rule);

enum { LW_LISTED_NAMES = 5 };

/* The first few names whose flag is set, for a message: "'a', 'b' and 3 more". `flags` may be NULL
 * for all. */
lw_phrase lw_names_listing(lw_names names, const bool *flags);

#endif
