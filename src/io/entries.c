/* Picking arrays out of a file of one of the array formats. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "io/reading.h"

enum { MOST_NOTES = 8 };

static int64_t find_entry(const lw_layers *arrays, const char *key) {
    int64_t index = lw_layers_find(arrays, key);
    for (int64_t i = 0; index < 0 && i < arrays->count; i++)
        if (lw_key_equals(key, arrays->items[i].name)) index = i;
    return index;
}

/* "y" names the id array "trials/y" too. */
static bool names_ids(const char *term, const char *name) {
    size_t length = strlen(name), tail = strlen(term);
    return lw_key_equals(term, name) || (length > tail && strchr("./", name[length - tail - 1]) &&
                                         strcmp(name + length - tail, term) == 0);
}

/* Whether the entry is read as something other than `self`: labels, groups or ids. */
static bool is_claimed(const lw_reading *reading, const lw_item *self, const char *name) {
    for (const lw_item *other = reading->beside; other < reading->beside + reading->beside_count;
         other++)
        if (other != self && other->source == self->source && other->key &&
            lw_key_covers(other->key, name))
            return true;
    for (int64_t i = 0; i < reading->id.count; i++)
        if (names_ids(reading->id.items[i], name)) return true;
    return false;
}

static const char *why_no_layer(const lw_array *array) {
    if (array->rows == 0 || array->columns == 0) return "is empty";
    if (array->type == LW_TEXT) return "holds text";
    return array->rows * array->columns == 1 ? "is a single number" : NULL;
}

static lw_status fail_without_key(const lw_source *source, const char *key, lw_error *err) {
    lw_contents all;
    const char *file = source->bytes->file;
    lw_status status = lw_contents_read(source->format, source->bytes, NULL, &all, err);
    const char *hidden = lw_json_get_string(all.refusals, LW_NAMELESS);
    if (status == LW_OK && lw_layers_find(all.arrays, "") >= 0)
        status = lw_fail_in(err, LW_ERR_DATA, file,
                            "the file is one array without a key; leave out ':%s'", key);
    else if (status == LW_OK)
        status =
            lw_fail_in(err, LW_ERR_DATA, file, "there is no array '%s'; the file holds: %s%s%s",
                       key, lw_layers_listing(all.arrays).text,
                       hidden ? "; and " LW_NAMELESS " that " : "", hidden ? hidden : "");
    lw_contents_free(&all);
    return status;
}

/* Says why the item gave no array. */
static lw_status fail_empty(const lw_item *item, const lw_contents *contents, lw_error *err) {
    const char *file = item->source->bytes->file, *name;
    json_t *reason;
    json_object_foreach(contents->refusals, name, reason) {
        if (!item->key || lw_key_covers(item->key, name))
            return lw_fail_in(err, LW_ERR_FORMAT, file, "'%.100s' %s", name,
                              json_string_value(reason));
    }
    if (item->key) return fail_without_key(item->source, item->key, err);
    if (contents->arrays->count == 0)
        return lw_fail_in(err, LW_ERR_FORMAT, file, "the file holds no array");
    return lw_fail_in(err, LW_ERR_DATA, file,
                      "the file holds only labels, text or single numbers (%s)",
                      lw_layers_listing(contents->arrays).text);
}

static lw_status note_skipped(lw_reading *reading, const lw_item *item, const char *name,
                              const char *reason, int64_t *skipped, lw_error *err) {
    const char *file = item->source->bytes->file;
    if (++*skipped > MOST_NOTES + 1) return LW_OK;
    return lw_reading_note(reading,
                           *skipped > MOST_NOTES
                               ? lw_json_format("%s: skipped more entries like these", file)
                               : lw_json_format("%s: skipped '%s', which %s", file, name, reason),
                           err);
}

static lw_status add_all(lw_reading *reading, const lw_item *item, const lw_contents *contents,
                         lw_error *err) {
    const lw_layers *arrays = contents->arrays;
    int64_t before = reading->layer_count, skipped = 0;
    for (const lw_layer *entry = arrays->items; entry < arrays->items + arrays->count; entry++) {
        if (item->key && !lw_key_covers(item->key, entry->name)) continue;
        if (is_claimed(reading, item, entry->name)) continue;
        const char *reason = *entry->name ? why_no_layer(entry->array) : NULL;
        LW_TRY(reason ? note_skipped(reading, item, entry->name, reason, &skipped, err)
                      : lw_reading_add(reading, item->source, lw_array_hold(entry->array), err));
    }
    if (reading->layer_count == before) return fail_empty(item, contents, err);
    const char *name;
    json_t *reason;
    json_object_foreach(contents->refusals, name, reason) {
        if (!item->key || lw_key_covers(item->key, name))
            LW_TRY(note_skipped(reading, item, name, json_string_value(reason), &skipped, err));
    }
    return LW_OK;
}

lw_status lw_entries_add_layers(lw_reading *reading, lw_item item, lw_error *err) {
    lw_contents contents;
    lw_source *source = item.source;
    lw_status status = lw_contents_read(source->format, source->bytes, item.key, &contents, err);
    int64_t index = status == LW_OK && item.key ? find_entry(contents.arrays, item.key) : -1;
    if (index >= 0)
        status = lw_reading_add(reading, source, lw_array_hold(contents.arrays->items[index].array),
                                err);
    else if (status == LW_OK)
        status = add_all(reading, &item, &contents, err);
    lw_contents_free(&contents);
    return status;
}

static lw_status take_the_only(const lw_reading *reading, lw_item *item,
                               const lw_contents *contents, lw_error *err) {
    const lw_layers *arrays = contents->arrays;
    int64_t index = item->key ? find_entry(arrays, item->key) : -1, count = index >= 0;
    for (int64_t i = 0, exact = count; !exact && i < arrays->count; i++) {
        const lw_layer *entry = &arrays->items[i];
        if ((item->key && !lw_key_covers(item->key, entry->name)) ||
            is_claimed(reading, item, entry->name) ||
            (arrays->count > 1 && entry->array->rows * entry->array->columns <= 1))
            continue;
        index = i;
        count++;
    }
    if (count == 0) return fail_empty(item, contents, err);
    if (count > 1)
        return lw_fail_in(err, LW_ERR_DATA, item->source->bytes->file,
                          "the file holds several arrays (%s); name one as FILE:KEY",
                          lw_layers_listing(arrays).text);
    item->array = lw_array_hold(arrays->items[index].array);
    return LW_OK;
}

lw_status lw_entries_take_one(lw_reading *reading, lw_item *item, lw_error *err) {
    lw_contents contents;
    lw_status status =
        lw_contents_read(item->source->format, item->source->bytes, item->key, &contents, err);
    if (status == LW_OK) status = take_the_only(reading, item, &contents, err);
    lw_contents_free(&contents);
    return status;
}

lw_status lw_entries_find_ids(lw_reading *reading, lw_source *source, lw_error *err) {
    lw_contents contents;
    lw_status status = lw_contents_read(source->format, source->bytes, NULL, &contents, err);
    for (int64_t i = 0; status == LW_OK && i < reading->id.count; i++)
        for (int64_t j = 0; !source->ids && j < contents.arrays->count; j++)
            if (names_ids(reading->id.items[i], contents.arrays->items[j].name))
                source->ids = lw_array_hold(contents.arrays->items[j].array);
    lw_contents_free(&contents);
    return status;
}
