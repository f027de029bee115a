#include "data/dataset.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "data/axis.h"
#include "data/missing.h"

enum { LISTED_ROWS = 8 };

#define AT(member) offsetof(lw_dataset_settings, member)

const lw_setting lw_missing_table[] = {
    {"drop-missing", LW_SET_SWITCH, AT(drop_missing), NULL, NULL,
     "leave out rows with a missing or infinite value"},
    {"drop-missing-columns", LW_SET_SWITCH, AT(drop_missing_columns), NULL, NULL,
     "leave out features with a missing or infinite value"},
    {0},
};

const lw_setting lw_dataset_table[] = {
    {"task", LW_SET_CHOICE, AT(task), LW_TASK_WORDS, NULL,
     "what the labels are (default: told from their values)"},
    {"unlabeled", LW_SET_STRING, AT(unlabelled), "LABEL,...", NULL,
     "leave out rows with these labels: -1, unknown, NaN"},
    {"missing", LW_SET_GROUP, .group = lw_missing_table},
    {0},
};

void lw_dataset_free(lw_dataset *data) {
    lw_layers_free(data->layers);
    lw_labels_free(&data->labels);
    lw_labels_free(&data->groups);
    *data = (lw_dataset){0};
}

/* What most likely went wrong, where a layer and `other` differ in their rows. */
static lw_phrase advise(const lw_array *array, const lw_array *other, bool other_is_layer) {
    lw_phrase advice = {"each needs one row for each sample"};
    int axis = lw_axis_of_length(array, other->rows);
    if (!axis && other_is_layer && lw_axis_of_length(other, array->rows)) {
        axis = lw_axis_of_length(other, array->rows);
        array = other;
    }
    const lw_array *longer = array->rows > other->rows ? array : other;
    if (axis && array->file)
        snprintf(advice.text, sizeof advice.text,
                 "axis %d has that length, so if it is the samples, give --sample-axis %d (for one "
                 "file alone, --sample-axis %.120s=%d)",
                 axis, axis, array->file, axis);
    else if (axis)
        snprintf(advice.text, sizeof advice.text,
                 "axis %d has that length, so if it is the samples, give --sample-axis %d", axis,
                 axis);
    else if (llabs(array->rows - other->rows) == 1 && longer->lines && longer->lines[0] == 1)
        snprintf(advice.text, sizeof advice.text,
                 "if the table's first line is a header, give --header %.160s=yes", longer->file);
    else if (array->key && !array->lines)
        snprintf(advice.text, sizeof advice.text,
                 "each needs one row for each sample (--layers picks among a file's arrays)");
    return advice;
}

static lw_status check_layer(const lw_layer *layer, const lw_array *other, const char *other_name,
                             bool other_is_layer, lw_error *err) {
    const lw_array *array = layer->array;
    if (array->type == LW_TEXT)
        return lw_fail_in(err, LW_ERR_DATA, array->file, "layer '%s' holds text, not numbers",
                          layer->name);
    if (array->rows == 0 || array->columns == 0)
        return lw_fail_in(err, LW_ERR_DATA, array->file, "layer '%s' is empty", layer->name);
    if (array->rows == other->rows) return LW_OK;
    return lw_fail_in(err, LW_ERR_DATA, array->file,
                      "layer '%s' has %" PRId64 " rows, but there are %" PRId64 " in %s; %s",
                      layer->name, array->rows, other->rows, lw_array_title(other, other_name).text,
                      advise(array, other, other_is_layer).text);
}

/* The positions whose flag is not set. */
static int64_t *list_kept(lw_pool *pool, const bool *dropped, int64_t total, int64_t *count) {
    int64_t *kept = LW_NEW(pool, int64_t, total);
    *count = 0;
    for (int64_t i = 0; kept && i < total; i++)
        if (!dropped[i]) kept[(*count)++] = i;
    return kept;
}

static lw_status add_complete_columns(const lw_layer *layer, lw_pool *pool, lw_layers *to,
                                      lw_error *err) {
    int64_t total = layer->array->columns, count;
    bool *dropped = LW_NEW(pool, bool, total);
    if (!dropped) return lw_fail_memory(err);
    LW_TRY(lw_missing_mark_array(layer->array, NULL, dropped, err));
    const int64_t *kept = list_kept(pool, dropped, total, &count);
    if (!kept) return lw_fail_memory(err);
    if (count == total) return lw_layers_add(to, layer->name, layer->array, err);
    if (count == 0)
        return lw_fail_in(
            err, LW_ERR_DATA, layer->array->file,
            "every feature of layer '%s' has a missing value; try --drop-missing instead",
            layer->name);
    LW_TRY(lw_layers_note(to,
                          lw_json_format("dropped %" PRId64 " of %" PRId64
                                         " features of '%s' for missing values",
                                         total - count, total, layer->name),
                          err));
    lw_array *selection;
    LW_TRY(lw_array_select(layer->array, NULL, 0, kept, count, &selection, err));
    return lw_layers_take(to, layer->name, selection, err);
}

/* The first few of the flagged rows, by their lines where the array is a table. */
static json_t *tell_dropped(const lw_array *array, const bool *flags, int64_t count) {
    lw_text places = {0};
    for (int64_t i = 0, listed = 0; i < array->rows && listed < LISTED_ROWS; i++) {
        int64_t stored = lw_array_stored_row(array, i);
        if (flags[i])
            lw_text_format(&places, "%s%" PRId64, listed++ ? ", " : "",
                           array->lines ? array->lines[stored] : stored + 1);
    }
    json_t *sentence =
        places.failed
            ? NULL
            : lw_json_format("dropped %" PRId64 " of %" PRId64
                             " rows for missing values: %s%s %s%s",
                             count, array->rows, array->lines ? "line" : "row",
                             count > 1 ? "s" : "", places.data, count > LISTED_ROWS ? ", ..." : "");
    free(places.data);
    return sentence;
}

/* A row's list of labels may be shorter than the others, or empty. */
static bool allows_gaps(const lw_array *labels, lw_task task) {
    return labels && labels->type == LW_TEXT && task == LW_MULTILABEL;
}

static lw_status flag_incomplete(const lw_array *labels, const lw_array *groups, lw_pool *pool,
                                 lw_dataset *data, bool *dropped, lw_error *err) {
    lw_layers *layers = data->layers;
    bool *flags = LW_NEW(pool, bool, data->rows);
    if (!flags) return lw_fail_memory(err);
    LW_TRY(lw_missing_mark_array(labels, flags, NULL, err));
    LW_TRY(lw_missing_mark_array(groups, flags, NULL, err));
    for (int64_t i = 0; i < layers->count; i++)
        LW_TRY(lw_missing_mark_array(layers->items[i].array, flags, NULL, err));
    int64_t count = 0, left = 0;
    for (int64_t i = 0; i < data->rows; i++) {
        count += flags[i] &= !dropped[i];
        left += !(dropped[i] |= flags[i]);
    }
    if (left == 0)
        return lw_fail_in(err, LW_ERR_DATA, layers->items[0].array->file,
                          "every row has a missing value; try --drop-missing-columns instead");
    return count ? lw_layers_note(layers, tell_dropped(layers->items[0].array, flags, count), err)
                 : LW_OK;
}

static lw_status flag_unlabelled(const lw_array *labels, const char *marks, lw_dataset *data,
                                 bool *dropped, lw_error *err) {
    int64_t count;
    LW_TRY(lw_missing_mark_unlabelled(labels, marks, dropped, &count, err));
    if (count == data->rows)
        return lw_fail_in(err, LW_ERR_DATA, labels->file, "--unlabeled %s leaves no row", marks);
    return lw_layers_note(data->layers,
                          lw_json_format("left out %" PRId64 " of %" PRId64
                                         " rows as unlabelled (%s)",
                                         count, data->rows, marks),
                          err);
}

static lw_status drop_rows(const lw_array *labels, const lw_array *groups,
                           const lw_dataset_settings *settings, lw_pool *pool, lw_dataset *data,
                           lw_error *err) {
    bool by_label = labels && settings->unlabelled;
    if (!by_label && !settings->drop_missing) return LW_OK;
    lw_layers *layers = data->layers;
    int64_t total = data->rows;
    bool *dropped = LW_NEW(pool, bool, total);
    if (!dropped) return lw_fail_memory(err);
    if (by_label) LW_TRY(flag_unlabelled(labels, settings->unlabelled, data, dropped, err));
    if (settings->drop_missing)
        LW_TRY(flag_incomplete(allows_gaps(labels, settings->task) ? NULL : labels, groups, pool,
                               data, dropped, err));
    const int64_t *rows = list_kept(&layers->pool, dropped, total, &data->rows);
    if (!rows) return lw_fail_memory(err);
    if (data->rows == total) return LW_OK;
    for (int64_t i = 0; i < layers->count; i++) {
        lw_array *selection;
        LW_TRY(lw_array_select(layers->items[i].array, rows, data->rows, NULL, 0, &selection, err));
        lw_array_free(layers->items[i].array);
        layers->items[i].array = selection;
    }
    data->kept = rows;
    return LW_OK;
}

static lw_status read_beside(const lw_array *array, const char *what, const lw_dataset *data,
                             lw_task task, lw_labels *labels, lw_error *err) {
    if (!array) return LW_OK;
    lw_array *selection;
    lw_cells cells;
    LW_TRY(lw_array_select(array, data->kept, data->rows, NULL, 0, &selection, err));
    lw_status status = lw_cells_open(&cells, selection, err);
    if (status == LW_OK && !allows_gaps(array, task))
        status = lw_missing_refuse(&cells, NULL, data->rows, what, err);
    if (status == LW_OK) status = lw_labels_read(selection, task, labels, err);
    lw_cells_close(&cells);
    lw_array_free(selection);
    return status;
}

/* Classes that are probably slips: -1 for "no label", and "Cat" beside "cat". */
static lw_status note_doubtful_classes(lw_dataset *data, lw_pool *pool, lw_error *err) {
    const lw_labels *labels = &data->labels;
    if (labels->task != LW_CLASSIFY || labels->columns < 3) return LW_OK;
    if (labels->columns > 3 && strcmp(labels->names[0], "-1") == 0)
        return lw_layers_note(
            data->layers,
            json_string("-1 counts as a class; if it means no label, give --unlabeled -1"), err);
    json_t *seen = json_object(), *sentence = NULL;
    bool failed = false;
    for (int64_t j = 0; !sentence && !failed && j < labels->columns; j++) {
        char *folded = lw_pool_format(pool, "%s", labels->names[j]);
        failed = !folded;
        if (failed || strlen(folded) < 2) continue; /* the letters a and A are two classes */
        for (char *at = folded; *at; at++) *at = (char)tolower((unsigned char)*at);
        for (char *end = folded + strlen(folded); end > folded && strchr(". ", *--end);)
            *end = '\0';
        const json_t *twin = json_object_get(seen, folded);
        if (twin)
            sentence = lw_json_format("'%s' and '%s' count as different classes",
                                      labels->names[json_integer_value(twin)], labels->names[j]);
        failed = twin ? !sentence : json_object_set_new_nocheck(seen, folded, json_integer(j)) != 0;
    }
    json_decref(seen);
    if (failed) return lw_fail_memory(err);
    return sentence ? lw_layers_note(data->layers, sentence, err) : LW_OK;
}

static lw_status prepare(const lw_layers *layers, const lw_array *labels, const lw_array *groups,
                         const lw_dataset_settings *settings, lw_pool *pool, lw_dataset *data,
                         lw_error *err) {
    const lw_array *first = layers->items[0].array;
    for (int64_t i = 0; i < layers->count; i++)
        LW_TRY(check_layer(&layers->items[i], labels ? labels : first,
                           labels ? "the labels" : "the first layer", !labels, err));
    if (groups) LW_TRY(check_layer(&layers->items[0], groups, "the groups", false, err));
    data->rows = first->rows;
    data->layers = lw_layers_create();
    if (!data->layers || json_array_extend(data->layers->notes, layers->notes) != 0)
        return lw_fail_memory(err);
    for (const lw_layer *layer = layers->items; layer < layers->items + layers->count; layer++)
        LW_TRY(settings->drop_missing_columns
                   ? add_complete_columns(layer, pool, data->layers, err)
                   : lw_layers_add(data->layers, layer->name, layer->array, err));
    LW_TRY(drop_rows(labels, groups, settings, pool, data, err));
    LW_TRY(read_beside(labels, "the label array", data, settings->task, &data->labels, err));
    LW_TRY(read_beside(groups, "the group array", data, LW_CLASSIFY, &data->groups, err));
    return note_doubtful_classes(data, pool, err);
}

/* A row vector stands up even where it does not fit, so that the error counts its labels. */
static lw_status orient(const lw_array *array, int64_t rows, lw_array **oriented, lw_error *err) {
    if (!array) return LW_OK;
    return lw_axis_orient_labels(array, array->rows == 1 && rows > 1 ? array->columns : rows,
                                 oriented, err);
}

lw_status lw_dataset_prepare(const lw_layers *layers, const lw_array *labels,
                             const lw_array *groups, const lw_dataset_settings *settings,
                             lw_dataset *data, lw_error *err) {
    *data = (lw_dataset){0};
    if (!layers || layers->count == 0)
        return lw_fail(err, LW_ERR_DATA, "there is no layer to work on");
    lw_pool pool = {0};
    lw_array *label_rows = NULL, *group_rows = NULL;
    int64_t rows = layers->items[0].array->rows;
    lw_status status = orient(labels, rows, &label_rows, err);
    if (status == LW_OK) status = orient(groups, rows, &group_rows, err);
    if (status == LW_OK)
        status = prepare(layers, label_rows, group_rows, settings, &pool, data, err);
    lw_array_free(label_rows);
    lw_array_free(group_rows);
    lw_pool_free(&pool);
    return status;
}
