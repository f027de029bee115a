#include "data/label_words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

static const char LIST_MARKS[] = ";|,";

typedef struct {
    const char *text; /* NULL for a number */
    double number;
    int64_t row;
} label;

typedef struct {
    label *items;
    int64_t count, capacity;
    lw_pool pool;
} label_list;

static void add(label_list *list, label item) {
    if (lw_reserve(&list->items, &list->capacity, list->count + 1, sizeof item))
        list->items[list->count++] = item;
    else
        list->pool.failed = true;
}

static int compare_labels(const void *first, const void *second) {
    const label *a = first, *b = second;
    if (a->text && b->text) return lw_natural_compare(a->text, b->text);
    return (a->number > b->number) - (a->number < b->number);
}

static label label_at(const lw_cells *cells, int64_t row, int64_t column) {
    return (label){cells->array->type == LW_TEXT ? lw_cells_text(cells, row, column) : NULL,
                   lw_cells_number(cells, row, column), row};
}

static void spell(label item, lw_text *text) {
    if (item.text)
        lw_text_format(text, "%s", item.text);
    else
        lw_text_format(text, fabs(item.number) < 1e15 ? "%.15g" : "%.17g", item.number + 0.0);
}

/* Sorts the labels and names the different ones. Each one's `number` becomes its column. */
static lw_status name_columns(label_list *list, lw_labels *labels, lw_error *err) {
    labels->names = LW_NEW(&labels->pool, const char *, list->count);
    if (list->pool.failed || !labels->names) return lw_fail_memory(err);
    if (list->count) qsort(list->items, list->count, sizeof(label), compare_labels);
    lw_text name = {0};
    label last = {0};
    for (label *item = list->items; item < list->items + list->count; item++) {
        if (item == list->items || compare_labels(&last, item) != 0) {
            last = *item;
            name.length = 0;
            spell(last, &name);
            labels->names[labels->columns++] =
                lw_pool_format(&labels->pool, "%s", name.failed ? "" : name.data);
        }
        item->number = labels->columns - 1;
    }
    free(name.data);
    return name.failed || labels->pool.failed ? lw_fail_memory(err) : LW_OK;
}

static label combine(const lw_cells *cells, int64_t row, lw_pool *pool) {
    lw_text name = {0};
    for (int64_t j = 0; j < cells->array->columns; j++) {
        lw_text_append(&name, " / ", j ? 3 : 0);
        spell(label_at(cells, row, j), &name);
    }
    pool->failed |= name.failed;
    label combined = {lw_pool_format(pool, "%s", name.failed ? "" : name.data), 0, row};
    free(name.data);
    return combined;
}

static void free_list(label_list *list) {
    free(list->items);
    lw_pool_free(&list->pool);
}

lw_status lw_labels_from_names(const lw_cells *cells, lw_labels *labels, lw_error *err) {
    label_list list = {0};
    for (int64_t i = 0; i < labels->rows; i++)
        add(&list,
            cells->array->columns == 1 ? label_at(cells, i, 0) : combine(cells, i, &list.pool));
    labels->classes = LW_NEW(&labels->pool, int64_t, labels->rows);
    labels->counts = LW_NEW(&labels->pool, int64_t, labels->rows);
    lw_status status = name_columns(&list, labels, err);
    for (int64_t i = 0; status == LW_OK && i < list.count; i++) {
        int64_t column = (int64_t)list.items[i].number;
        labels->classes[list.items[i].row] = column;
        labels->counts[column]++;
    }
    free_list(&list);
    return status;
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

lw_status lw_labels_from_lists(const lw_cells *cells, lw_labels *labels, lw_error *err) {
    label_list list = {0};
    for (int64_t i = 0; i < labels->rows; i++)
        for (int64_t j = 0; j < cells->array->columns; j++)
            add_listed(&list, label_at(cells, i, j));
    lw_status status = name_columns(&list, labels, err);
    if (status == LW_OK)
        status = lw_memory_check(8.0 * labels->rows * labels->columns, "a column for every label",
                                 "keep the commoner labels only", err);
    if (status == LW_OK) {
        labels->values = lw_matrix_new(&labels->pool, LW_FLOAT64, labels->rows, labels->columns);
        if (!labels->values.data) status = lw_fail_memory(err);
    }
    for (int64_t i = 0; status == LW_OK && i < list.count; i++)
        lw_matrix_set(labels->values, list.items[i].row, (int64_t)list.items[i].number, 1);
    free_list(&list);
    return status;
}

/* ImageNet's "tench, Tinca tinca" is one class, so with commas every part must stand alone too. */
static bool lists_others(const char *name, const json_t *seen, const json_t *whole) {
    bool commas = !strpbrk(name, ";|[");
    int parts = 0;
    for (size_t length; (length = next_name(&name)); name += length, parts++)
        if (commas ? !json_object_getn(whole, name, length)
                   : json_integer_value(json_object_getn(seen, name, length)) < 2)
            return false;
    return parts > 1;
}

const char *lw_labels_find_list(const lw_labels *labels, bool *failed) {
    json_t *seen = json_object(), *whole = json_object();
    for (int64_t j = 0; j < labels->columns; j++) {
        const char *name = labels->names[j];
        *failed |= json_object_set_new_nocheck(whole, name, json_true()) != 0;
        for (size_t length; (length = next_name(&name)); name += length) {
            json_int_t count = json_integer_value(json_object_getn(seen, name, length));
            *failed |=
                json_object_setn_new_nocheck(seen, name, length, json_integer(count + 1)) != 0;
        }
    }
    const char *found = NULL;
    for (int64_t j = 0; !found && j < labels->columns; j++)
        if (lists_others(labels->names[j], seen, whole)) found = labels->names[j];
    json_decref(seen);
    json_decref(whole);
    return found;
}
