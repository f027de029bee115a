#include "io/read.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "data/axis.h"
#include "data/names/columns.h"
#include "io/reading.h"

#define AT(member) offsetof(lw_read_settings, member)

const lw_setting lw_read_table[] = {
    {"layers", LW_SET_STRING, AT(layers), "PATTERN", NULL,
     "the layers to read, in this order: 'conv*,fc'"},
    {"sample-axis", LW_SET_STRING, AT(sample_axis), "[FILE=]N", NULL,
     "the axis of the samples, from 0: 1 for neurons x trials"},
    {"ignore", LW_SET_STRING, AT(ignore), "COLUMNS", NULL,
     "columns that are no features: names, or numbers from 1"},
    {"id", LW_SET_STRING, AT(id), "COLUMN", NULL, "join the files' rows by this column or array"},
    {"drop-unmatched", LW_SET_SWITCH, AT(drop_unmatched), NULL, NULL,
     "leave out rows whose id is not in every file"},
    {"header", LW_SET_STRING, AT(header), "[FILE=]yes|no", NULL,
     "whether a table has a header (default: told from its rows)"},
    {"separator", LW_SET_CHOICE, AT(separator), "comma|semicolon|tab|bar|space|none", NULL,
     "between a table's columns (default: told from its rows)"},
    {"decimal", LW_SET_CHOICE, AT(decimal), "point|comma", NULL,
     "a table's decimal mark (default: told from its rows)"},
    {0},
};

static const char *value_of(const char *term) {
    const char *equals = strrchr(term, '=');
    return equals ? equals + 1 : term;
}

static bool parse_axis(const char *text, int *axis) {
    char *end;
    long value = strtol(text, &end, 10);
    *axis = (int)value;
    return end > text && !*end && value >= -LW_MAX_AXES && value < LW_MAX_AXES;
}

static lw_status begin(lw_reading *reading, const lw_options *options, lw_error *err) {
    const lw_read_settings *settings = &reading->settings;
    LW_TRY(lw_settings_refuse_unknown((const lw_setting *[]){lw_read_table, NULL}, options, err));
    LW_TRY(lw_settings_parse(lw_read_table, options, &reading->settings, err));
    reading->ignore = lw_split_list(settings->ignore, &reading->pool);
    reading->id = lw_split_list(settings->id, &reading->pool);
    reading->axes = lw_split_list(settings->sample_axis, &reading->pool);
    reading->headers = lw_split_list(settings->header, &reading->pool);
    if (reading->pool.failed) return lw_fail_memory(err);
    int axis;
    for (int64_t i = 0; i < reading->axes.count; i++)
        if (!parse_axis(value_of(reading->axes.items[i]), &axis))
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "--sample-axis takes an axis from 0, or FILE=AXIS, not '%.100s'",
                           reading->axes.items[i]);
    for (int64_t i = 0; i < reading->headers.count; i++)
        if (lw_header_word(value_of(reading->headers.items[i])) == LW_HEADER_GUESS)
            return lw_fail(err, LW_ERR_ARGUMENT,
                           "--header takes yes or no, or FILE=yes, not '%.100s'",
                           reading->headers.items[i]);
    lw_text_format(&reading->names, "%s,%s", settings->ignore ? settings->ignore : "",
                   settings->id ? settings->id : "");
    return LW_OK;
}

static void end(lw_reading *reading) {
    for (int64_t i = 0; i < reading->layer_count; i++) lw_array_free(reading->layers[i].array);
    for (int64_t i = 0; i < reading->beside_count; i++) lw_array_free(reading->beside[i].array);
    for (int64_t i = 0; i < reading->source_count; i++) {
        lw_sheet_free(&reading->sources[i]->sheet);
        lw_array_free(reading->sources[i]->ids);
        lw_array_free(reading->sources[i]->bytes);
    }
    lw_array_free(reading->ids);
    free(reading->layers);
    free(reading->sources);
    free(reading->names.data);
    free(reading->notes.text.data);
    lw_pool_free(&reading->pool);
}

static lw_status split(lw_reading *reading, const char *name, const char **path, lw_item *item,
                       lw_error *err) {
    if (!name) return lw_fail(err, LW_ERR_ARGUMENT, "a file needs a name");
    *path = lw_split_name(&reading->pool, name, &item->key);
    if (item->key) lw_text_format(&reading->names, ",%s", item->key);
    return *path && !reading->names.failed ? LW_OK : lw_fail_memory(err);
}

static lw_status open_beside(lw_reading *reading, const lw_beside *beside, int count,
                             lw_error *err) {
    if (!(reading->beside = LW_NEW(&reading->pool, lw_item, count))) return lw_fail_memory(err);
    reading->beside_count = count;
    for (int i = 0; i < count; i++) {
        const char *path;
        if (!beside[i].name) continue;
        reading->beside[i].apart = beside[i].apart;
        LW_TRY(split(reading, beside[i].name, &path, &reading->beside[i], err));
        LW_TRY(lw_source_open(reading, path, &reading->beside[i].source, err));
    }
    return LW_OK;
}

static lw_status add_layers(lw_reading *reading, const char *name, lw_error *err) {
    const char *path;
    lw_item item = {0};
    struct stat about;
    LW_TRY(split(reading, name, &path, &item, err));
    if (!item.key && stat(path, &about) == 0 && S_ISDIR(about.st_mode))
        return lw_folder_add_layers(reading, path, err);
    LW_TRY(lw_source_open(reading, path, &item.source, err));
    return item.source->format ? lw_entries_add_layers(reading, item, err)
                               : lw_columns_add_layer(reading, item, err);
}

static lw_status put_samples_first(const lw_reading *reading, lw_item *item, lw_error *err) {
    const char *given = lw_value_for(reading->axes, item->array->file, item->key, item->name);
    int axis, axes = item->array->axes;
    if (!given || axes < 2 || !parse_axis(given, &axis)) return LW_OK;
    if (axis < -axes || axis >= axes)
        return lw_fail(err, LW_ERR_DATA,
                       "--sample-axis %d: %s has %d axes, which are counted from 0", axis,
                       lw_array_title(item->array, "").text, axes);
    return lw_axis_put_first(&item->array, axis < 0 ? axis + axes : axis, err);
}

static lw_status check_ignored(lw_reading *reading, lw_error *err) {
    for (int64_t i = 0; i < reading->ignore.count; i++) {
        const char *term = reading->ignore.items[i];
        if (reading->ignore.used[i]) continue;
        if (reading->last_table)
            return lw_fail_in(err, LW_ERR_DATA, reading->last_table->file,
                              "--ignore: there is no column '%.100s'; the table has %s", term,
                              lw_columns_listing(reading->last_table).text);
        return lw_reading_note(reading,
                               json_string("--ignore had no effect: it is for text tables"), err);
    }
    return LW_OK;
}

static lw_status read_all(lw_reading *reading, const char *const *names, int64_t count,
                          lw_error *err) {
    for (int64_t i = 0; i < count; i++) LW_TRY(add_layers(reading, names[i], err));
    LW_TRY(lw_name_layers(reading, err));
    LW_TRY(lw_choose_layers(reading, err));
    for (int64_t i = 0; i < reading->layer_count; i++)
        LW_TRY(put_samples_first(reading, &reading->layers[i], err));
    if (reading->layer_count) reading->rows = reading->layers[0].array->rows;
    for (lw_item *item = reading->beside; item < reading->beside + reading->beside_count; item++) {
        if (!item->source) continue;
        LW_TRY(item->source->format ? lw_entries_take_one(reading, item, err)
                                    : lw_columns_take_one(reading, item, err));
        if (count == 0) LW_TRY(put_samples_first(reading, item, err));
    }
    LW_TRY(check_ignored(reading, err));
    return lw_join_rows(reading, err);
}

static lw_status collect(const lw_reading *reading, lw_layers **layers, lw_error *err) {
    lw_layers *made = lw_layers_create();
    if (made) lw_notes_extend(&made->notes, reading->notes);
    lw_status status = made && !made->notes.text.failed ? LW_OK : lw_fail_memory(err);
    for (int64_t i = 0; status == LW_OK && i < reading->layer_count; i++)
        status = lw_layers_add(made, reading->layers[i].name, reading->layers[i].array, err);
    if (status == LW_OK)
        *layers = made;
    else
        lw_layers_free(made);
    return status;
}

lw_status lw_read_together(const char *const *names, int64_t count, lw_beside *beside,
                           int beside_count, const lw_options *options, lw_layers **layers,
                           lw_error *err) {
    lw_reading reading = {0};
    lw_error unheard;
    if (!err) err = &unheard;
    *layers = NULL;
    lw_status status = begin(&reading, options, err);
    if (status == LW_OK) status = open_beside(&reading, beside, beside_count, err);
    if (status == LW_OK) status = read_all(&reading, names, count, err);
    if (status == LW_OK) status = collect(&reading, layers, err);
    for (int i = 0; i < beside_count; i++)
        beside[i].array = status == LW_OK
                              ? lw_array_hold(beside[i].ids ? reading.ids : reading.beside[i].array)
                              : NULL;
    end(&reading);
    return status;
}

lw_status lw_array_read(const char *name, const lw_options *options, lw_array **array,
                        lw_error *err) {
    *array = NULL;
    if (!name) return lw_fail(err, LW_ERR_ARGUMENT, "a file needs a name");
    lw_beside only = {name};
    lw_layers *none;
    LW_TRY(lw_read_together(NULL, 0, &only, 1, options, &none, err));
    lw_layers_free(none);
    *array = only.array;
    return LW_OK;
}

lw_status lw_layers_read(const char *const *names, int64_t count, const lw_options *options,
                         lw_layers **layers, lw_error *err) {
    return lw_read_together(names, count, NULL, 0, options, layers, err);
}
