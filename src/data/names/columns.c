#include "data/names/columns.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/text.h"
#include "data/text/unicode.h"

lw_names lw_column_names(const lw_array *array, lw_pool *pool) {
    const char **names = LW_NEW(pool, const char *, array->columns);
    for (int64_t j = 0; names && j < array->columns; j++) names[j] = lw_column_name(array, j);
    return (lw_names){names, names ? array->columns : 0};
}

static int differs_from_pattern(const char *term, const char *name) {
    return fnmatch(term, name, 0);
}

static int64_t mark_names(const lw_array *table, const char *term,
                          int (*differ)(const char *, const char *), bool *marks) {
    int64_t count = 0;
    for (int64_t j = 0; table->column_names && j < table->columns; j++) {
        if (differ(term, lw_column_name(table, j)) != 0) continue;
        if (marks) marks[j] = true;
        count++;
    }
    return count;
}

/* "3", "#3", "2-10", "2-" or "last". */
static int64_t mark_numbers(const lw_array *table, const char *term, bool *marks) {
    int64_t first = table->columns, last = first;
    if (strcasecmp(term, "last") != 0 && strcmp(term, "-1") != 0) {
        char *end;
        if (!isdigit((unsigned char)term[*term == '#'])) return 0;
        first = last = strtoll(term + (*term == '#'), &end, 10);
        if (*end == '-') last = *++end ? strtoll(end, &end, 10) : table->columns;
        if (*end || first < 1 || last < first || last > table->columns) return 0;
    }
    for (int64_t j = first - 1; marks && j < last; j++) marks[j] = true;
    return last - first + 1;
}

static int differs_in_any_form(const char *term, const char *name) {
    LW_LOCAL_POOL(pool);
    return strcasecmp(lw_unicode_composed(term, &pool), lw_unicode_composed(name, &pool));
}

/* The lowest heading of a header of several rows. */
static int differs_from_last_part(const char *term, const char *name) {
    const char *slash = strrchr(name, '/');
    return !slash || strcmp(term, slash + 1) != 0;
}

int64_t lw_columns_mark(const lw_array *table, const char *term, bool *marks) {
    int64_t count = mark_names(table, term, strcmp, marks);
    if (!count) count = mark_names(table, term, differs_in_any_form, marks);
    if (!count) count = mark_numbers(table, term, marks);
    if (!count) count = mark_names(table, term, differs_from_last_part, marks);
    return count ? count : mark_names(table, term, differs_from_pattern, marks);
}

lw_phrase lw_columns_listing(const lw_array *table) {
    lw_phrase listing;
    bool names = table->column_names != NULL;
    int used =
        snprintf(listing.text, sizeof listing.text, "%" PRId64 " column%s%s", table->columns,
                 table->columns == 1 ? "" : "s, counted from 1", names ? ": " : ", and no header");
    /* Labels are often last, so the last column is always shown. */
    for (int64_t j = 0; names && j < table->columns; j++) {
        bool cut = used > 150 && j < table->columns - 1;
        if (cut) j = table->columns - 1;
        used += snprintf(listing.text + used, sizeof listing.text - used, "%s%s'%.40s'",
                         j ? ", " : "", cut ? "..., " : "", lw_column_name(table, j));
    }
    return listing;
}

static lw_status mark_term(const lw_array *table, const char *term, bool *marks, lw_error *err) {
    if (mark_names(table, term, strcmp, NULL) > 1)
        return lw_fail_in(err, LW_ERR_DATA, table->file,
                          "several columns are named '%.100s'; give the number of one", term);
    if (lw_columns_mark(table, term, marks)) return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, table->file,
                      "there is no column '%.100s'; the table has %s", term,
                      lw_columns_listing(table).text);
}

lw_status lw_columns_mark_list(const lw_array *table, const char *list, bool *marks,
                               lw_error *err) {
    if (mark_names(table, list, strcasecmp, NULL)) return mark_term(table, list, marks, err);
    LW_LOCAL_POOL(pool);
    lw_string_list terms = lw_split_list(list, &pool);
    for (int64_t i = 0; i < terms.count; i++) LW_TRY(mark_term(table, terms.items[i], marks, err));
    if (pool.failed) return lw_fail_memory(err);
    return terms.count ? LW_OK : mark_term(table, list, marks, err);
}
