#include "compare/recognition.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"

enum { WIDEST_DESCRIPTION = 4 }; /* columns: a colour has three or four */

typedef struct {
    lw_layers *layers;
    int64_t grouped_rows;
    bool *named; /* by --rdms; NULL without that option */
    lw_rdm_form *squares;
    lw_reading *readings;
} recognition;

static const lw_array *array_at(const recognition *r, int64_t i) {
    return r->layers->items[i].array;
}

static lw_status mark_named(recognition *r, const char *patterns, lw_pool *pool, lw_error *err) {
    lw_string_list terms = lw_split_list(patterns, pool);
    r->named = LW_NEW(pool, bool, r->layers->count);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t k = 0; k < terms.count; k++) {
        for (int64_t i = 0; i < r->layers->count; i++)
            if (lw_glob_matches(terms.items[k], r->layers->items[i].name) ||
                lw_glob_matches(terms.items[k], array_at(r, i)->file))
                r->named[i] = terms.used[k] = true;
        if (!terms.used[k])
            return lw_fail(err, LW_ERR_DATA, "--rdms '%.100s' matches no layer; there are: %s",
                           terms.items[k], lw_layers_listing(r->layers).text);
    }
    return LW_OK;
}

static bool describes_rdms(const recognition *r, int64_t i, int64_t n) {
    const lw_array *array = array_at(r, i);
    if (!array->file || array->columns > WIDEST_DESCRIPTION || (r->named && r->named[i]))
        return false;
    /* rsatoolbox's files number their conditions in "pattern_descriptors". */
    if (array->rows == n && !(array->key && strstr(array->key, "descriptors"))) return false;
    for (int64_t j = 0; j < r->layers->count; j++) {
        const lw_array *other = array_at(r, j);
        if (r->readings[j].form.n && other->file && strcmp(other->file, array->file) == 0 &&
            array->rows < n * (n - 1) / 4 + n)
            return true;
    }
    return false;
}

/* Reads every layer as having n conditions. `*misfit` is the first that cannot, or -1. */
static lw_status try_conditions(recognition *r, int64_t n, int64_t *misfit, lw_error *err) {
    int64_t count = r->layers->count, found = 0;
    for (int64_t i = 0; i < count; i++) {
        const lw_array *array = array_at(r, i);
        bool has_rows = array->rows == n || array->rows == r->grouped_rows;
        r->readings[i] = (lw_reading){r->squares[i].n == n ? r->squares[i] : (lw_rdm_form){0}};
        if (!r->squares[i].n && (r->named ? r->named[i] : !has_rows))
            LW_TRY(lw_rdm_find_condensed(array, n, r->named, &r->readings[i].form, err));
        found += r->readings[i].form.n > 0;
    }
    *misfit = found ? -1 : 0;
    for (int64_t i = count - 1; found && i >= 0; i--) {
        if (r->readings[i].form.n) continue;
        int64_t rows = array_at(r, i)->rows;
        bool features = !(r->named && r->named[i]) &&
                        !(r->squares[i].n && r->squares[i].count == 1) &&
                        (rows == n || rows == r->grouped_rows);
        r->readings[i].skipped = rows != r->grouped_rows && describes_rdms(r, i, n);
        if (!features && !r->readings[i].skipped) *misfit = i;
    }
    return LW_OK;
}

static bool rows_agree(const recognition *r) {
    for (int64_t i = 1; i < r->layers->count; i++)
        if (array_at(r, i)->rows != array_at(r, 0)->rows) return false;
    return true;
}

/* Whether reading them all as features would be impossible or pointless. */
static bool are_no_features(const recognition *r) {
    const lw_array *first = array_at(r, 0);
    bool vectors = !r->grouped_rows;
    for (int64_t i = 0; i < r->layers->count; i++) vectors &= array_at(r, i)->columns == 1;
    return r->named || vectors || !rows_agree(r) || first->rows < LW_FEWEST_CONDITIONS ||
           (r->layers->count == 1 && first->columns > first->rows);
}

static lw_status try_condensed(recognition *r, int64_t *misfit, lw_error *err) {
    int64_t tried = 0;
    *misfit = 0;
    for (int64_t i = 0; i < r->layers->count && *misfit >= 0; i++) {
        const lw_array *array = array_at(r, i);
        int64_t last = array->axes > 2 ? array->shape[array->axes - 1] : array->columns;
        int64_t n = lw_rdm_conditions(LW_MAX(last, array->rows));
        if (!n) n = r->named ? lw_rdm_conditions(LW_MIN(last, array->rows)) : 0;
        if (n && n != tried) LW_TRY(try_conditions(r, tried = n, misfit, err));
    }
    return LW_OK;
}

static lw_status refuse_misfit(const recognition *r, int64_t square, int64_t misfit,
                               lw_error *err) {
    const lw_array *array = array_at(r, misfit);
    int64_t conditions = r->squares[misfit].n;
    return lw_fail_in(err, LW_ERR_DATA, array->file,
                      "layer '%s' has %" PRId64
                      " %s, but '%s' is a dissimilarity matrix of %" PRId64 " conditions; %s",
                      r->layers->items[misfit].name, conditions ? conditions : array->rows,
                      conditions ? "conditions" : "rows", r->layers->items[square].name,
                      r->squares[square].n,
                      conditions ? "give all the same ones (--rdms none reads them as features)"
                                 : "it needs a row for each (--groups averages repeats, and "
                                   "--sample-axis turns an array)");
}

/* Stacks of equally many condensed vectors look just like features. */
static lw_status note_doubt(recognition *r, lw_error *err) {
    const lw_array *first = array_at(r, 0);
    int64_t n = first->columns > first->rows ? lw_rdm_conditions(first->columns) : 0, misfit = 0;
    if (n) LW_TRY(try_conditions(r, n, &misfit, err));
    if (misfit < 0)
        lw_note(&r->layers->notes,
                "the rows were read as samples; if each is a condensed dissimilarity matrix of "
                "%" PRId64 " conditions, give --rdms '*'",
                n);
    return LW_OK;
}

lw_status lw_recognise_rdms(lw_layers *layers, const char *patterns, int64_t grouped_rows,
                            lw_reading *readings, lw_error *err) {
    LW_LOCAL_POOL(pool);
    recognition r = {layers, grouped_rows, NULL, LW_NEW(&pool, lw_rdm_form, layers->count),
                     readings};
    if (!r.squares) return lw_fail_memory(err);
    if (patterns && strcmp(patterns, "none") == 0) return LW_OK;
    if (patterns) LW_TRY(mark_named(&r, patterns, &pool, err));
    int64_t square = -1, squares = 0, misfit = 0;
    for (int64_t i = layers->count - 1; i >= 0; i--) {
        if (r.named && !r.named[i]) continue;
        LW_TRY(lw_rdm_find_square(array_at(&r, i), r.named, &r.squares[i], err));
        if (r.squares[i].n) square = i, squares++;
    }
    if (squares)
        LW_TRY(try_conditions(&r, r.squares[square].n, &misfit, err));
    else if (are_no_features(&r))
        LW_TRY(try_condensed(&r, &misfit, err));
    else
        LW_TRY(note_doubt(&r, err));
    if (misfit < 0) return LW_OK;

    /* A matrix for each sample, such as a subject's connectivity, is that sample's features. */
    if (squares && (r.named || squares == layers->count || !rows_agree(&r)))
        return refuse_misfit(&r, square, misfit, err);
    if (r.named)
        return lw_fail(err, LW_ERR_DATA,
                       "--rdms names layers that are no dissimilarity matrices of the same n "
                       "conditions; each is n by n, or has the n (n - 1) / 2 values of the pairs");
    memset(readings, 0, layers->count * sizeof *readings);
    return LW_OK;
}
