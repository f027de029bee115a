/* Picking arrays out of a file of one of the array formats. */
#include "io/reader.h"

enum { MOST_NOTES = 8 };

static int64_t find_entry(const lw_layers *arrays, const char *key) {
    int64_t index = lw_layers_find(arrays, key);
    for (int64_t i = 0; key && index < 0 && i < arrays->count; i++)
        if (lw_key_equals(key, arrays->items[i].name)) index = i;
    return index;
}

/* Whether the entry is read as something other than `self`: labels, groups or ids. */
static bool is_claimed(const lw_reader *reader, const lw_read_item *self, const char *name) {
    for (const lw_read_item *other = reader->beside; other < reader->beside + reader->beside_count;
         other++)
        if (other != self && other->source == self->source && other->key &&
            lw_key_covers(other->key, name))
            return true;
    for (int64_t i = 0; i < reader->id.count; i++)
        if (lw_names_id_entry(reader->id.items[i], name)) return true;
    return false;
}

static const char *why_no_layer(const lw_array *array) {
    if (array->rows == 0 || array->columns == 0) return "is empty";
    if (array->type == LW_TEXT) return "holds text";
    return array->rows * array->columns == 1 ? "is a single number" : NULL;
}

static lw_status read_contents(lw_input_file *source, const char *key, lw_error *err) {
    return lw_contents_read(source->format, source->bytes, key, &source->contents, err);
}

static bool covers(const lw_read_item *item, const char *name) {
    return lw_contents_cover(&item->source->contents, item->key, name);
}

/* Says why the item gave no array. */
static lw_status fail_empty(const lw_read_item *item, lw_error *err) {
    const lw_contents *contents = &item->source->contents;
    const char *file = item->source->bytes->file, *hidden = NULL;
    for (int64_t i = 0; i < contents->refusal_count; i++)
        if (covers(item, contents->refusals[i].key))
            return lw_fail_in(err, LW_ERR_FORMAT, file, "'%.100s' %s", contents->refusals[i].key,
                              contents->refusals[i].reason);
    if (!item->key && contents->arrays->count == 0)
        return lw_fail_in(err, LW_ERR_FORMAT, file, "the file holds no array");
    if (!item->key)
        return lw_fail_in(err, LW_ERR_DATA, file,
                          "the file holds only labels, ids, text or single numbers (%s)",
                          lw_layers_listing(contents->arrays).text);
    LW_TRY(read_contents(item->source, NULL, err));
    if (lw_layers_find(contents->arrays, "") >= 0)
        return lw_fail_in(err, LW_ERR_DATA, file,
                          "the file is one array without a key; leave out ':%s'", item->key);
    for (int64_t i = 0; i < contents->refusal_count; i++)
        if (strcmp(contents->refusals[i].key, LW_NAMELESS) == 0)
            hidden = contents->refusals[i].reason;
    return lw_fail_in(err, LW_ERR_DATA, file, "there is no array '%s'; the file holds: %s%s%s",
                      item->key, lw_layers_listing(contents->arrays).text,
                      hidden ? "; and " LW_NAMELESS " that " : "", hidden ? hidden : "");
}

static void note_skipped(lw_notes *notes, const char *file, lw_refusal entry, int64_t before) {
    if (before < MOST_NOTES)
        lw_note(notes, "%s: skipped '%s', which %s", file, entry.key, entry.reason);
    if (before == MOST_NOTES) lw_note(notes, "%s: skipped more entries like these", file);
}

/* A file may be read for several keys, and each time give the same notes. */
static void pass_on_notes(lw_reader *reader, const lw_input_file *source) {
    lw_text *all = &reader->notes.text, more = source->contents.arrays->notes.text;
    if (!more.length || !all->length || !memmem(all->data, all->length, more.data, more.length))
        lw_notes_extend(&reader->notes, (lw_notes){more});
}

lw_status lw_entries_add_layers(lw_reader *reader, lw_read_item item, lw_error *err) {
    LW_TRY(read_contents(item.source, item.key, err));
    pass_on_notes(reader, item.source);
    const lw_contents *contents = &item.source->contents;
    const lw_layer *entries = contents->arrays->items;
    const char *file = item.source->bytes->file;
    int64_t exact = find_entry(contents->arrays, item.key), before = reader->layer_count,
            skipped = 0;
    if (exact >= 0)
        return lw_reader_add(reader, item.source, lw_array_hold(entries[exact].array), err);
    for (int64_t i = 0; i < contents->arrays->count; i++) {
        const char *name = entries[i].name, *reason = *name ? why_no_layer(entries[i].array) : NULL;
        if (!covers(&item, name) || is_claimed(reader, &item, name)) continue;
        bool ids;
        LW_TRY(lw_entry_holds_ids(reader, &entries[i], &ids, err));
        if (ids && !reason) reason = "holds ids; --id none makes it a layer";
        if (reason)
            note_skipped(&reader->notes, file, (lw_refusal){name, reason}, skipped++);
        else
            LW_TRY(lw_reader_add(reader, item.source, lw_array_hold(entries[i].array), err));
    }
    if (reader->layer_count == before) return fail_empty(&item, err);
    for (int64_t i = 0; i < contents->refusal_count; i++)
        if (covers(&item, contents->refusals[i].key))
            note_skipped(&reader->notes, file, contents->refusals[i], skipped++);
    return LW_OK;
}

lw_status lw_entries_take_one(lw_reader *reader, lw_read_item *item, lw_error *err) {
    LW_TRY(read_contents(item->source, item->key, err));
    pass_on_notes(reader, item->source);
    const lw_layers *arrays = item->source->contents.arrays;
    int64_t index = find_entry(arrays, item->key), count = index >= 0;
    for (int64_t i = 0, exact = count; !exact && i < arrays->count; i++) {
        const lw_layer *entry = &arrays->items[i];
        if (!covers(item, entry->name) || is_claimed(reader, item, entry->name) ||
            (arrays->count > 1 && entry->array->rows * entry->array->columns <= 1))
            continue;
        bool ids = false;
        if (arrays->count > 1) LW_TRY(lw_entry_holds_ids(reader, entry, &ids, err));
        if (ids) continue;
        index = i;
        count++;
    }
    if (count == 0) return fail_empty(item, err);
    if (count > 1)
        return lw_fail_in(err, LW_ERR_DATA, item->source->bytes->file,
                          "the file holds several arrays (%s); name one as FILE:KEY",
                          lw_layers_listing(arrays).text);
    item->array = lw_array_hold(arrays->items[index].array);
    return LW_OK;
}
