/* --sample-axis and --layer-axis. Both count the axes of an array as it is stored. */
#include <inttypes.h>
#include <stdlib.h>

#include "data/names/columns.h"
#include "data/rows/axis.h"
#include "io/reader.h"

static bool parse_axis(const char *text, int *axis) {
    char *end;
    long value = strtol(text, &end, 10);
    *axis = (int)value;
    return end > text && !*end && value >= -LW_MAX_AXES && value < LW_MAX_AXES;
}

lw_status lw_axes_check(lw_string_list terms, const char *option, lw_error *err) {
    for (int64_t i = 0; i < terms.count; i++) {
        const char *equals = strrchr(terms.items[i], '=');
        if (!parse_axis(equals ? equals + 1 : terms.items[i], &(int){0}))
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "%s takes an axis from 0, or FILE=AXIS, not '%.100s'", option,
                           terms.items[i]);
    }
    return LW_OK;
}

/* Leaves `*axis` as it is unless a term applies to the item. */
static lw_status find_axis(lw_string_list terms, const char *option, const lw_read_item *item,
                           int *axis, lw_error *err) {
    const lw_array *array = item->array;
    const char *given = lw_value_for(terms, array->file ? array->file : "", item->key, item->name);
    if (!given || !parse_axis(given, axis)) return LW_OK;
    if (*axis < -array->axes || *axis >= array->axes)
        return lw_fail(err, LW_ERR_DATA, "%s %d: %s has %d axes, which are counted from 0", option,
                       *axis, lw_array_title(array, item->name ? item->name : "").text,
                       array->axes);
    if (*axis < 0) *axis += array->axes;
    return LW_OK;
}

/* The headings become the ids, and the ids the headings. */
static lw_status turn_table(const lw_reader *reader, lw_array **array, lw_error *err) {
    LW_LOCAL_POOL(pool);
    LW_LOCAL_ARRAY(ids);
    LW_LOCAL_ARRAY(turned);
    LW_TRY(lw_frame_drop_ids(array, err));
    const lw_frame_column *key = lw_frame_key(*array);
    lw_names headings = lw_column_names(*array, &pool),
             names = key && key->distinct ? lw_frame_cells(*array, key, &pool) : (lw_names){0};
    if (pool.failed) return lw_fail_memory(err);
    turned = lw_array_hold(*array);
    LW_TRY(lw_axis_put_first(&turned, 1, err));
    LW_TRY(lw_array_wrap(headings.items, LW_TEXT, 1, &headings.count, NULL, &ids, err));
    lw_array *table;
    LW_TRY(lw_array_table(turned, names.items, &(lw_named_column){NULL, ids, LW_COLUMN_ID},
                          !reader->no_ids, &table, err));
    lw_array_free(*array);
    *array = table;
    if (table->frame) ((lw_frame *)table->frame)->drop_unmatched = reader->settings.drop_unmatched;
    return LW_OK;
}

lw_status lw_put_samples_first(const lw_reader *reader, lw_read_item *item, lw_error *err) {
    int axis = 0;
    if (item->array->axes < 2 || item->sliced) return LW_OK;
    LW_TRY(find_axis(reader->axes, "--sample-axis", item, &axis, err));
    if (axis == 0) return LW_OK;
    return item->array->column_names && item->array->axes == 2
               ? turn_table(reader, &item->array, err)
               : lw_axis_put_first(&item->array, axis, err);
}

/* Whether --layers names the array, or may name one of its slices. */
static bool is_wanted(lw_string_list terms, const lw_read_item *item) {
    bool wanted = terms.count == 0;
    for (int64_t i = 0; !wanted && i < terms.count; i++) {
        char *term = terms.items[i], *dot = strrchr(term, '.');
        wanted = lw_layer_is_chosen(term, item);
        if (wanted || !dot) continue;
        *dot = '\0';
        wanted = lw_glob_matches(term, item->name);
        *dot = '.';
    }
    return wanted;
}

static lw_status add_slices(lw_reader *reader, lw_read_item *whole, int axis, lw_error *err) {
    int samples = axis == 0;
    LW_TRY(find_axis(reader->axes, "--sample-axis", whole, &samples, err));
    if (samples == axis)
        return lw_fail(err, LW_ERR_ARGUMENT,
                       "--sample-axis and --layer-axis both name axis %d of '%.200s'", axis,
                       whole->name);
    lw_sliced_array sliced = {whole->name, axis, whole->array->shape[axis]};
    if (sliced.length < 1 || sliced.length > LW_ENTRY_LIMIT)
        return lw_fail_in(err, LW_ERR_DATA, whole->array->file,
                          "--layer-axis %d would make %" PRId64
                          " layers of '%.200s'; it makes from 1 to %d",
                          axis, sliced.length, whole->name, LW_ENTRY_LIMIT);
    LW_TRY(lw_axis_load(&whole->array, err));
    for (int64_t i = 0; i < sliced.length; i++) {
        lw_read_item slice = {whole->source, whole->key, .sliced = whole->name};
        if (!(slice.name = lw_slice_name(sliced, i, &reader->pool))) return lw_fail_memory(err);
        LW_TRY(lw_axis_slice(whole->array, axis, i, samples, &slice.array, err));
        LW_TRY(lw_reader_add(reader, slice.source, slice.array, err));
        reader->layers[reader->layer_count - 1] = slice;
    }
    reader->sliced[reader->sliced_count++] = sliced;
    const char *first = lw_slice_name(sliced, 0, &reader->pool),
               *last = lw_slice_name(sliced, sliced.length - 1, &reader->pool);
    if (!first || !last) return lw_fail_memory(err);
    lw_note(&reader->notes,
            "axis %d of '%s' gives %" PRId64 " layers, '%s' to '%s'; the samples are axis %d", axis,
            whole->name, sliced.length, first, last, samples);
    return LW_OK;
}

static lw_status add_sliced_or_whole(lw_reader *reader, lw_string_list chosen, lw_read_item *item,
                                     lw_error *err) {
    int axis = -1;
    if (item->array->axes > 2 && is_wanted(chosen, item))
        LW_TRY(find_axis(reader->layer_axes, "--layer-axis", item, &axis, err));
    if (axis >= 0) return add_slices(reader, item, axis, err);
    LW_TRY(lw_reader_add(reader, item->source, lw_array_hold(item->array), err));
    reader->layers[reader->layer_count - 1] = *item;
    return LW_OK;
}

lw_status lw_slice_layers(lw_reader *reader, lw_error *err) {
    lw_read_item *given = reader->layers;
    int64_t count = reader->layer_count;
    if (reader->layer_axes.count == 0 || count == 0) return LW_OK;
    lw_string_list chosen = lw_split_list(reader->settings.layers, &reader->pool);
    reader->sliced = LW_NEW(&reader->pool, lw_sliced_array, count);
    if (reader->pool.failed) return lw_fail_memory(err);
    reader->layers = NULL;
    reader->layer_count = reader->layer_capacity = 0;
    lw_status status = LW_OK;
    for (int64_t i = 0; i < count; i++) {
        if (status == LW_OK) status = add_sliced_or_whole(reader, chosen, &given[i], err);
        lw_array_free(given[i].array);
    }
    if (status == LW_OK && reader->sliced_count == 0)
        lw_note(&reader->notes,
                "--layer-axis did not apply to '%s'%s: it slices arrays of three or more axes",
                given[0].name, count > 1 ? " or those beside it" : "");
    free(given);
    return status;
}
