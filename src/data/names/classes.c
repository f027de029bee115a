#include "data/names/classes.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "data/names/index.h"
#include "data/text/unicode.h"

static const char LIST_MARKS[] = ";|,";

typedef struct {
    const char *text; /* NULL for a number */
    double number;
    int64_t row, position; /* in the array, and in the list */
    uint64_t bits;         /* of a 64-bit integer, which `number` may have rounded; else 0 */
} label;

typedef struct {
    label *items;
    int64_t count, capacity;
    lw_pool pool;
} label_list;

static void add(label_list *list, label item) {
    item.position = list->count;
    item.text = lw_unicode_composed(item.text, &list->pool);
    if (lw_reserve(&list->items, &list->capacity, list->count + 1, sizeof item))
        list->items[list->count++] = item;
    else
        list->pool.failed = true;
}

static int compare_labels(const void *first, const void *second) {
    const label *a = first, *b = second;
    if (a->text && b->text) return lw_natural_compare(a->text, b->text);
    if (a->number == b->number) return (a->bits > b->bits) - (a->bits < b->bits);
    return (a->number > b->number) - (a->number < b->number);
}

static label label_at(const lw_cells *cells, int64_t row, int64_t column) {
    lw_type type = cells->array->type;
    return (label){type == LW_TEXT ? lw_cells_text(cells, row, column) : NULL,
                   lw_cells_number(cells, row, column), row,
                   .bits = type == LW_INT64 || type == LW_UINT64 ? lw_cells_bits(cells, row, column)
                                                                 : 0};
}

static void spell(label item, lw_text *text) {
    if (item.text)
        lw_text_format(text, "%s", item.text);
    else if (item.bits)
        lw_text_format(text, item.number < 0 ? "%" PRId64 : "%" PRIu64, item.bits);
    else
        lw_text_format(text, fabs(item.number) < 1e15 ? "%.15g" : "%.17g", item.number + 0.0);
}

/* Moves the text into the pool, and leaves it empty for the next. */
static const char *keep(lw_text *text, lw_pool *pool) {
    pool->failed |= text->failed;
    text->length = 0;
    return text->failed ? NULL : lw_pool_format(pool, "%s", text->data);
}

/* Frees the list. */
static lw_classes sort_labels(label_list *list, lw_pool *pool) {
    lw_classes classes = {0, LW_NEW(pool, const char *, list->count),
                          LW_NEW(pool, int64_t, list->count)};
    LW_LOCAL_TEXT(name);
    pool->failed |= list->pool.failed;
    if (list->count && !pool->failed)
        qsort(list->items, list->count, sizeof(label), compare_labels);
    for (int64_t i = 0; !pool->failed && i < list->count; i++) {
        if (i == 0 || compare_labels(&list->items[i - 1], &list->items[i]) != 0) {
            spell(list->items[i], &name);
            classes.names[classes.count++] = keep(&name, pool);
        }
        classes.of[list->items[i].position] = classes.count - 1;
    }
    free(list->items);
    lw_pool_free(&list->pool);
    return classes;
}

lw_classes lw_classes_of_names(lw_names names, lw_pool *pool) {
    label_list list = {0};
    for (int64_t i = 0; i < names.count; i++) add(&list, (label){names.items[i]});
    return sort_labels(&list, pool);
}

lw_classes lw_classes_of_rows(const lw_cells *cells, lw_pool *pool) {
    label_list list = {0};
    LW_LOCAL_TEXT(name);
    int64_t columns = cells->array->columns;
    for (int64_t i = 0; i < cells->array->rows; i++) {
        for (int64_t j = 0; columns > 1 && j < columns; j++) {
            lw_text_append(&name, " / ", j ? 3 : 0);
            spell(label_at(cells, i, j), &name);
        }
        add(&list, columns > 1 ? (label){keep(&name, &list.pool)} : label_at(cells, i, 0));
    }
    return sort_labels(&list, pool);
}

/* The length of the next name of a list, at `*text`; 0 at its end. Python's brackets and quotes, as
 * in "['cat', 'dog']", are no part of a name. */
static size_t next_name(const char **text) {
    *text += strspn(*text, ";|, []'\"");
    size_t length = strcspn(*text, LIST_MARKS);
    while (length && strchr(" []'\"", (*text)[length - 1])) length--;
    return length;
}

static void add_listed(label_list *list, label cell) {
    if (!cell.text && !isnan(cell.number)) add(list, cell);
    for (size_t length; cell.text && (length = next_name(&cell.text)); cell.text += length)
        add(list,
            (label){lw_pool_format(&list->pool, "%.*s", (int)length, cell.text), 0, cell.row});
}

lw_classes lw_classes_of_lists(const lw_cells *cells, lw_pool *pool, int64_t **rows,
                               int64_t *count) {
    label_list list = {0};
    for (int64_t i = 0; i < cells->array->rows; i++)
        for (int64_t j = 0; j < cells->array->columns; j++)
            add_listed(&list, label_at(cells, i, j));
    *rows = LW_NEW(pool, int64_t, *count = list.count);
    for (int64_t i = 0; *rows && i < list.count; i++) (*rows)[i] = list.items[i].row;
    return sort_labels(&list, pool);
}

static const char **fold_names(lw_names names, const int64_t *unless_found, lw_pool *pool) {
    const char **folded = LW_NEW(pool, const char *, names.count);
    for (int64_t i = 0; folded && i < names.count; i++)
        if (!unless_found || unless_found[i] < 0)
            folded[i] = lw_unicode_folded(names.items[i], pool);
    return folded;
}

/* A capital after a small letter or a digit is no slip of the shift key. */
static bool has_inner_capital(const char *name) {
    bool small = false;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (small && isupper(*at)) return true;
        small = islower(*at) || (small && isdigit(*at));
    }
    return false;
}

const char *lw_classes_merge_spellings(lw_classes *classes, int64_t labels, lw_pool *pool) {
    LW_LOCAL_POOL(scratch);
    int64_t count = classes->count, *rows = LW_NEW(&scratch, int64_t, count),
            *commonest = LW_NEW(&scratch, int64_t, count),
            *places = LW_NEW(&scratch, int64_t, count);
    lw_names folded = {fold_names((lw_names){classes->names, count}, NULL, &scratch), count};
    lw_match twins = {0};
    bool matched =
        !scratch.failed && lw_match_names(folded, folded, (lw_name_rule){0}, &scratch, &twins);
    pool->failed |= !matched;
    if (!matched || twins.shared.count == 0) return NULL;
    bool words = false;
    for (int64_t j = 0; j < count; j++) {
        const char *name = folded.items[j];
        words |= strlen(name) > 2;
        if (twins.ambiguous[j] &&
            (!name[0] || !name[lw_utf8_length(name)] || has_inner_capital(classes->names[j])))
            return NULL;
    }
    if (!words) return NULL;

    for (int64_t i = 0; i < labels; i++) rows[classes->of[i]]++;
    for (int64_t j = 0; j < count; j++) {
        int64_t *best = &commonest[twins.partner[j]];
        if (twins.partner[j] == j || rows[j] > rows[*best]) *best = j;
    }
    const char *gone = NULL;
    classes->count = 0;
    for (int64_t j = 0; j < count; j++) {
        if (commonest[twins.partner[j]] == j)
            classes->names[places[twins.partner[j]] = classes->count++] = classes->names[j];
        else
            gone = classes->names[j];
    }
    for (int64_t i = 0; i < labels; i++) classes->of[i] = places[twins.partner[classes->of[i]]];
    return gone;
}

int64_t *lw_classes_find(lw_names wanted, lw_names classes, lw_pool *pool) {
    lw_match exact = {0}, loose = {0};
    if (!lw_match_names(wanted, classes, (lw_name_rule){0}, pool, &exact)) return NULL;
    if (exact.missing.count == 0) return exact.partner;
    wanted.items = fold_names(wanted, exact.partner, pool);
    classes.items = fold_names(classes, NULL, pool);
    if (pool->failed || !lw_match_names(wanted, classes, (lw_name_rule){lw_id_key}, pool, &loose))
        return NULL;
    for (int64_t i = 0; i < wanted.count; i++) {
        bool letter =
            wanted.items[i] && isalpha((unsigned char)wanted.items[i][0]) && !wanted.items[i][1];
        if (wanted.items[i] && !letter && !loose.ambiguous[i]) exact.partner[i] = loose.partner[i];
    }
    return exact.partner;
}

/* ImageNet's "tench, Tinca tinca" is one class, so with commas every part must stand alone too. */
static bool lists_others(const char *name, const lw_name_index *seen, const lw_name_index *whole) {
    bool commas = !strpbrk(name, ";|[");
    int parts = 0;
    for (size_t length; (length = next_name(&name)); name += length, parts++)
        if (lw_name_index_find(commas ? whole : seen, (lw_span){name, (int64_t)length}).count <
            (commas ? 1 : 2))
            return false;
    return parts > 1;
}

const char *lw_classes_find_list(lw_names classes, lw_pool *pool) {
    lw_name_index seen = {0}, whole = {0};
    for (int64_t j = 0; j < classes.count; j++) {
        const char *name = classes.items[j];
        lw_name_index_add(&whole, lw_span_of(name), j);
        for (size_t length; name && (length = next_name(&name)); name += length)
            lw_name_index_add(&seen, (lw_span){name, (int64_t)length}, j);
    }
    const char *found = NULL;
    for (int64_t j = 0; !found && j < classes.count; j++)
        if (classes.items[j] && lists_others(classes.items[j], &seen, &whole))
            found = classes.items[j];
    pool->failed |= seen.failed || whole.failed;
    free(seen.slots);
    free(whole.slots);
    return found;
}
