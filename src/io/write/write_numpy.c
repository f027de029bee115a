/* Writing .npy and .npz. libzip writes one member at a time, to a file of its own; rows arrive for
 * all members at once, so the few records of an uncompressed ZIP64 archive are laid out here. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/error.h"
#include "base/text.h"
#include "io/formats/npy.h"
#include "io/write/writer.h"

enum { ALIGNMENT = 64, LOCAL_RECORD = 30 + 4 + 20, LONGEST_NAME = 60000, ZIP64_VERSION = 45 };

static void add_integer(lw_text *out, uint64_t value, int size) {
    for (int i = 0; i < size; i++, value >>= 8) lw_text_append(out, &(char){(char)value}, 1);
}

/* Padded so that the elements are aligned in the file, if the header goes to `position`. */
static void add_npy_header(const lw_write_slot *slot, int64_t position, lw_text *out) {
    const lw_write_entry *entry = &slot->entry;
    int64_t start = out->length;
    lw_text_append(out, "\x93NUMPY\1\0\0\0", 10);
    if (entry->type == LW_TEXT)
        lw_text_format(out, "{'descr': '<U%" PRId64, slot->element_size / 4);
    else
        lw_text_format(out, "{'descr': '%c%s", slot->element_size == 1 ? '|' : '<',
                       lw_npy_code(entry->type));
    lw_text_format(out, "', 'fortran_order': False, 'shape': (");
    for (int axis = 0; axis < entry->axes; axis++)
        lw_text_format(out, "%" PRId64 ", ", entry->shape[axis]);
    lw_text_format(out, "), }");
    int64_t end = position + out->length - start + 1;
    lw_text_format(out, "%*s\n", (int)(lw_round_up(end, ALIGNMENT) - end), "");
    if (out->failed) return;
    int64_t length = out->length - start - 10;
    out->data[start + 8] = (char)length;
    out->data[start + 9] = (char)(length >> 8);
}

static lw_status put_text(lw_writer *writer, int64_t position, lw_text *text, lw_error *err) {
    lw_status status = text->failed
                           ? lw_fail_memory(err)
                           : lw_writer_put(writer, position, text->data, text->length, err);
    free(text->data);
    return status;
}

static lw_status begin_array(lw_writer *writer, lw_write_slot *slot, int64_t position,
                             lw_error *err) {
    lw_text header = {0};
    add_npy_header(slot, position, &header);
    slot->data_start = position + header.length;
    slot->crc = crc32_z(0, (const Bytef *)header.data, header.length);
    return put_text(writer, position, &header, err);
}

static lw_status begin_npy(lw_writer *writer, lw_error *err) {
    return begin_array(writer, writer->slots, 0, err);
}

static int64_t member_start(const lw_write_slot *slot) {
    return slot->start + LOCAL_RECORD + (int64_t)strlen(slot->entry.name);
}

static lw_status begin_npz(lw_writer *writer, lw_error *err) {
    int64_t position = 0;
    for (lw_write_slot *slot = writer->slots; slot < writer->slots + writer->count; slot++) {
        if (strlen(slot->entry.name) > LONGEST_NAME)
            return lw_fail(err, LW_ERR_DATA, "an array's name is too long for an npz file");
        slot->start = position;
        LW_TRY(begin_array(writer, slot, member_start(slot), err));
        position = slot->data_start + lw_write_slot_size(slot);
    }
    return LW_OK;
}

/* The record before a member, or its twin in the directory. */
static void add_record(const lw_write_slot *slot, bool central, lw_text *out) {
    int64_t size = slot->data_start + lw_write_slot_size(slot) - member_start(slot);
    lw_text_append(out, central ? "PK\1\2" : "PK\3\4", 4);
    if (central) add_integer(out, ZIP64_VERSION, 2);
    add_integer(out, ZIP64_VERSION, 2);
    add_integer(out, 1 << 11, 2); /* names are UTF-8 */
    add_integer(out, 0, 4);       /* not compressed; midnight */
    add_integer(out, 0x21, 2);    /* 1 January 1980, so that equal arrays give equal files */
    add_integer(out, slot->crc, 4);
    add_integer(out, UINT64_MAX, 8); /* both sizes are in the extra field */
    add_integer(out, strlen(slot->entry.name) + 4, 2);
    add_integer(out, central ? 28 : 20, 2);
    if (central) add_integer(out, 0, 10); /* no comment, disk or attributes */
    if (central) add_integer(out, UINT32_MAX, 4);
    lw_text_format(out, "%s.npy", slot->entry.name);
    add_integer(out, 1, 2);
    add_integer(out, central ? 24 : 16, 2);
    add_integer(out, size, 8);
    add_integer(out, size, 8);
    if (central) add_integer(out, slot->start, 8);
}

static void add_ending(int64_t count, int64_t directory_start, lw_text *out) {
    int64_t directory_size = out->length;
    lw_text_append(out, "PK\6\6", 4);
    add_integer(out, 44, 8);
    add_integer(out, ZIP64_VERSION, 2);
    add_integer(out, ZIP64_VERSION, 2);
    add_integer(out, 0, 8);
    add_integer(out, count, 8);
    add_integer(out, count, 8);
    add_integer(out, directory_size, 8);
    add_integer(out, directory_start, 8);
    lw_text_append(out, "PK\6\7\0\0\0\0", 8);
    add_integer(out, directory_start + directory_size, 8);
    add_integer(out, 1, 4);
    lw_text_append(out, "PK\5\6\0\0\0\0", 8);
    add_integer(out, LW_MIN(count, UINT16_MAX), 2);
    add_integer(out, LW_MIN(count, UINT16_MAX), 2);
    add_integer(out, LW_MIN(directory_size, UINT32_MAX), 4);
    add_integer(out, LW_MIN(directory_start, UINT32_MAX), 4);
    add_integer(out, 0, 2);
}

static lw_status end_npz(lw_writer *writer, lw_error *err) {
    int64_t end = 0;
    for (const lw_write_slot *slot = writer->slots; slot < writer->slots + writer->count; slot++) {
        lw_text record = {0};
        add_record(slot, false, &record);
        LW_TRY(put_text(writer, slot->start, &record, err));
        end = slot->data_start + lw_write_slot_size(slot);
    }
    lw_text directory = {0};
    for (int64_t i = 0; i < writer->count; i++) add_record(&writer->slots[i], true, &directory);
    add_ending(writer->count, end, &directory);
    return put_text(writer, end, &directory, err);
}

const lw_write_format lw_write_npy = {.one_array = true, .begin = begin_npy};
const lw_write_format lw_write_npz = {.checksummed = true, .begin = begin_npz, .end = end_npz};
