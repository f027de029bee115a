/* Open addressing with linear probing, at most half full. The hash is FNV-1a. */
#include "data/names/index.h"

#include <stdlib.h>

static unsigned char folded(const lw_name_index *index, char c) {
    return index->any_case && c >= 'A' && c <= 'Z' ? c | 0x20 : c;
}

/* The slot that holds the name, or else the empty one where it belongs. */
static lw_name_entry *slot_of(const lw_name_index *index, lw_span name) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (int64_t i = 0; i < name.length; i++)
        hash = (hash ^ folded(index, name.text[i])) * 0x100000001b3U;
    for (hash ^= hash >> 32;; hash++) {
        lw_name_entry *slot = &index->slots[hash & (index->capacity - 1)];
        bool same = slot->name.length == name.length;
        for (int64_t i = 0; same && i < name.length; i++)
            same = folded(index, slot->name.text[i]) == folded(index, name.text[i]);
        if (same || !slot->count) return slot;
    }
}

static bool grow(lw_name_index *index) {
    lw_name_index larger = *index;
    larger.capacity = index->capacity ? 2 * index->capacity : 16;
    if (!(larger.slots = calloc(larger.capacity, sizeof *larger.slots))) return false;
    for (int64_t i = 0; i < index->capacity; i++)
        if (index->slots[i].count) *slot_of(&larger, index->slots[i].name) = index->slots[i];
    free(index->slots);
    *index = larger;
    return true;
}

void lw_name_index_add(lw_name_index *index, lw_span name, int64_t position) {
    if (!index->failed && 2 * index->count >= index->capacity && !grow(index)) index->failed = true;
    if (index->failed || !name.text) return;
    lw_name_entry *slot = slot_of(index, name);
    if (slot->count++) return;
    *slot = (lw_name_entry){name, position, 1};
    index->count++;
}

lw_name_entry lw_name_index_find(const lw_name_index *index, lw_span name) {
    const lw_name_entry *slot = index->count && name.text ? slot_of(index, name) : NULL;
    return slot && slot->count ? *slot : (lw_name_entry){.first = -1};
}
