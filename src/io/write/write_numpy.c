/* Writing .npy and .npz. libzip writes one member at a time, to a file of its own; rows arrive for
 * all members at once, so the few records of an uncompressed ZIP64 archive are laid out here,
 * as sections 4.3 and 4.5.3 of PKWARE's APPNOTE.TXT specify them. */
#include <inttypes.h>
#include <zlib.h>

#include "base/error.h"
#include "io/formats/npy.h"
#include "io/write/writer.h"

enum { ALIGNMENT = 64, LOCAL_RECORD = 30 + 4 + 20, LONGEST_NAME = 60000, ZIP64_VERSION = 45 };

/* Padded so that the elements are aligned in the file, if the header goes to `position`. */
static lw_status begin_array(lw_writer *writer, lw_write_slot *slot, int64_t position,
                             lw_error *err) {
    const lw_write_entry *entry = &slot->entry;
    lw_text *out = &writer->text;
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
    int64_t end = position + out->length + 1;
    lw_text_format(out, "%*s\n", (int)(lw_round_up(end, ALIGNMENT) - end), "");
    if (out->failed) return lw_fail_memory(err);
    int64_t length = out->length - 10;
    out->data[8] = (char)length;
    out->data[9] = (char)(length >> 8);
    slot->data_start = position + out->length;
    slot->crc = crc32_z(0, (const Bytef *)out->data, out->length);
    return lw_writer_flush(writer, position, err);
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
static void add_record(const lw_write_slot *slot, bool central, lw_writer *writer) {
    int64_t size = slot->data_start + lw_write_slot_size(slot) - member_start(slot);
    lw_text_append(&writer->text, central ? "PK\1\2" : "PK\3\4", 4);
    if (central) lw_writer_add_integer(writer, ZIP64_VERSION, 2);
    lw_writer_add_integer(writer, ZIP64_VERSION, 2);
    lw_writer_add_integer(writer, 1 << 11, 2); /* names are UTF-8 */
    lw_writer_add_integer(writer, 0, 4);       /* not compressed; midnight */
    lw_writer_add_integer(writer, 0x21,
                          2); /* 1 January 1980, so that equal arrays give equal files */
    lw_writer_add_integer(writer, slot->crc, 4);
    lw_writer_add_integer(writer, UINT64_MAX, 8); /* both sizes are in the extra field */
    lw_writer_add_integer(writer, strlen(slot->entry.name) + 4, 2);
    lw_writer_add_integer(writer, central ? 28 : 20, 2);
    if (central) lw_writer_add_integer(writer, 0, 10); /* no comment, disk or attributes */
    if (central) lw_writer_add_integer(writer, UINT32_MAX, 4);
    lw_text_format(&writer->text, "%s.npy", slot->entry.name);
    lw_writer_add_integer(writer, 1, 2);
    lw_writer_add_integer(writer, central ? 24 : 16, 2);
    lw_writer_add_integer(writer, size, 8);
    lw_writer_add_integer(writer, size, 8);
    if (central) lw_writer_add_integer(writer, slot->start, 8);
}

static void add_ending(int64_t count, int64_t directory_start, lw_writer *writer) {
    int64_t directory_size = writer->text.length;
    lw_text_append(&writer->text, "PK\6\6", 4);
    lw_writer_add_integer(writer, 44, 8);
    lw_writer_add_integer(writer, ZIP64_VERSION, 2);
    lw_writer_add_integer(writer, ZIP64_VERSION, 2);
    lw_writer_add_integer(writer, 0, 8);
    lw_writer_add_integer(writer, count, 8);
    lw_writer_add_integer(writer, count, 8);
    lw_writer_add_integer(writer, directory_size, 8);
    lw_writer_add_integer(writer, directory_start, 8);
    lw_text_append(&writer->text, "PK\6\7\0\0\0\0", 8);
    lw_writer_add_integer(writer, directory_start + directory_size, 8);
    lw_writer_add_integer(writer, 1, 4);
    lw_text_append(&writer->text, "PK\5\6\0\0\0\0", 8);
    lw_writer_add_integer(writer, LW_MIN(count, UINT16_MAX), 2);
    lw_writer_add_integer(writer, LW_MIN(count, UINT16_MAX), 2);
    lw_writer_add_integer(writer, LW_MIN(directory_size, UINT32_MAX), 4);
    lw_writer_add_integer(writer, LW_MIN(directory_start, UINT32_MAX), 4);
    lw_writer_add_integer(writer, 0, 2);
}

static lw_status end_npz(lw_writer *writer, lw_error *err) {
    int64_t end = 0;
    for (const lw_write_slot *slot = writer->slots; slot < writer->slots + writer->count; slot++) {
        add_record(slot, false, writer);
        LW_TRY(lw_writer_flush(writer, slot->start, err));
        end = slot->data_start + lw_write_slot_size(slot);
    }

    for (int64_t i = 0; i < writer->count; i++) add_record(&writer->slots[i], true, writer);
    add_ending(writer->count, end, writer);
    return lw_writer_flush(writer, end, err);
}

const lw_write_format lw_write_npy = {".npy", begin_npy, .one_array = true};
const lw_write_format lw_write_npz = {".npz", begin_npz, .end = end_npz, .checksummed = true};
