/* safetensors: the length of a JSON header in 8 bytes, the header, and the elements without gaps.
 * The README of huggingface/safetensors specifies it. */
#include "io/formats/safetensors.h"

#include <stdlib.h>
#include <zlib.h>

#include "data/names/index.h"
#include "io/formats/contents.h"
#include "io/formats/float8.h"
#include "io/write/writer.h"

enum { HEADER_LIMIT = 16 << 20, ALIGNMENT = 64 };

static const char METADATA[] = "__metadata__", ORDER[] = "layerwise_order";

static const char *const type_names[] = {
    [LW_FLOAT32] = "F32", [LW_FLOAT64] = "F64", [LW_FLOAT16] = "F16", [LW_BFLOAT16] = "BF16",
    [LW_INT8] = "I8",     [LW_INT16] = "I16",   [LW_INT32] = "I32",   [LW_INT64] = "I64",
    [LW_UINT8] = "U8",    [LW_UINT16] = "U16",  [LW_UINT32] = "U32",  [LW_UINT64] = "U64",
    [LW_BOOL] = "BOOL"};

typedef struct {
    const char *name, *type_name;
    lw_array *array;
    int64_t offset, place;
} stored_tensor;

static bool recognises(const lw_array *bytes) {
    const char *data = bytes->data;
    return bytes->rows > 8 && data[8] == '{' && data[6] == 0 && data[7] == 0;
}

static int64_t whole_at(const json_t *list, size_t index) {
    const json_t *item = json_array_get(list, index);
    return json_is_integer(item) ? json_integer_value(item) : -1;
}

static lw_status view_tensor(const lw_array *bytes, int64_t data_start, const json_t *about,
                             stored_tensor *found, lw_error *err) {
    const char *type_name = lw_json_get_string(about, "dtype");
    const json_t *lengths = json_object_get(about, "shape"),
                 *offsets = json_object_get(about, "data_offsets");
    int64_t shape[LW_MAX_AXES], start = whole_at(offsets, 0), end = whole_at(offsets, 1);
    if (!type_name || !json_is_array(lengths) || start < 0 || end < start)
        return lw_fail_format(err, "the safetensors header is damaged at '%.100s'", found->name);
    int type = 0, axes = (int)json_array_size(lengths);
    while (type < LW_COUNT(type_names) && strcmp(type_names[type], type_name) != 0) type++;
    bool float8 = lw_is_float8(type_name);
    if (float8) type = LW_UINT8;
    if (type == LW_COUNT(type_names))
        return lw_fail_format(err,
                              "'%.100s' has the type %.20s, which is not read; save tensor.float()",
                              found->name, type_name);
    for (int axis = 0; axis < LW_MIN(axes, LW_MAX_AXES); axis++)
        shape[axis] = whole_at(lengths, axis);
    found->offset = start;
    found->type_name = type_name;
    LW_TRY(lw_bytes_view(bytes, data_start + LW_MIN(start, bytes->rows), type, axes, shape,
                         &found->array, err));
    found->array->swapped = LW_BIG_ENDIAN_HOST;
    if (found->array->rows * found->array->columns * lw_type_size(type) != end - start)
        return lw_fail_format(
            err, "the shape of '%.100s' does not match its size; the file is damaged", found->name);
    if (float8) {
        LW_LOCAL_ARRAY(bits);
        bits = found->array;
        found->array = NULL;
        LW_TRY(lw_float8_array(bits, type_name, &found->array, err));
    }
    return lw_array_set_origin(found->array, bytes->file, found->name, err);
}

static int compare_places(const void *first, const void *second) {
    const stored_tensor *a = first, *b = second;
    if (a->place != b->place) return a->place < b->place ? -1 : 1;
    return lw_natural_compare(a->name, b->name);
}

/* The usual writer sorts by type and then by name, which says nothing of the layers' order. Only
 * where the data lies in some other order has someone chosen it. */
static void sort_by_data(stored_tensor *tensors, int64_t count) {
    for (int64_t i = 0; i < count; i++) tensors[i].place = tensors[i].offset;
    qsort(tensors, count, sizeof *tensors, compare_places);
    for (const stored_tensor *at = tensors + 1; at < tensors + count; at++)
        if (strcmp(at[-1].type_name, at->type_name) == 0 && at[-1].offset < at->offset &&
            strcmp(at[-1].name, at->name) > 0)
            return;
    for (int64_t i = 0; i < count; i++) tensors[i].place = 0;
    qsort(tensors, count, sizeof *tensors, compare_places);
}

static lw_status sort_tensors(stored_tensor *tensors, int64_t count, const json_t *order,
                              lw_error *err) {
    json_t *names;
    LW_TRY(lw_json_parse(json_string_value(order), json_string_length(order), 0, &names, err));
    lw_name_index places = {0};
    for (int64_t i = 0; i < (int64_t)json_array_size(names); i++)
        lw_name_index_add(&places, lw_span_of(json_string_value(json_array_get(names, i))), i);
    for (int64_t i = 0; i < count; i++) {
        lw_name_entry listed = lw_name_index_find(&places, lw_span_of(tensors[i].name));
        tensors[i].place = listed.count ? listed.first : INT64_MAX;
    }
    if (places.count)
        qsort(tensors, count, sizeof *tensors, compare_places);
    else
        sort_by_data(tensors, count);
    json_decref(names);
    free(places.slots);
    return places.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status add_tensors(const lw_array *bytes, int64_t data_start, json_t *header,
                             lw_layers *entries, lw_error *err) {
    LW_TRY(lw_check_nesting(0, (int64_t)json_object_size(header), err));
    stored_tensor *tensors = calloc(json_object_size(header) + 1, sizeof *tensors);
    if (!tensors) return lw_fail_memory(err);
    lw_status status = LW_OK;
    int64_t count = 0;
    const char *name;
    json_t *about;
    json_object_foreach(header, name, about) {
        if (status != LW_OK || strcmp(name, METADATA) == 0) continue;
        tensors[count].name = name;
        status = view_tensor(bytes, data_start, about, &tensors[count++], err);
    }
    if (status == LW_OK)
        status = sort_tensors(tensors, count,
                              json_object_get(json_object_get(header, METADATA), ORDER), err);
    for (int64_t i = 0; i < count; i++) {
        if (status == LW_OK)
            status = lw_layers_add(entries, tensors[i].name, tensors[i].array, err);
        lw_array_free(tensors[i].array);
    }
    free(tensors);
    return status;
}

static lw_status parse(const lw_array *bytes, lw_layers *entries, json_t **metadata,
                       lw_error *err) {
    if (!recognises(bytes)) return lw_fail_format(err, "not a safetensors file");
    int64_t length = (int64_t)lw_unsigned_at(bytes->data, 8, false);
    if (length > LW_MIN(bytes->rows - 8, HEADER_LIMIT))
        return lw_fail_format(err, "the safetensors header is truncated, or longer than 16 MB");
    json_t *header;
    LW_TRY(
        lw_json_parse((const char *)bytes->data + 8, length, JSON_REJECT_DUPLICATES, &header, err));
    if (!header)
        return lw_fail_format(err,
                              "the safetensors header is damaged; save or copy the file again");
    lw_status status = add_tensors(bytes, 8 + length, header, entries, err);
    if (status == LW_OK && metadata) {
        json_t *given = json_object_get(header, METADATA);
        *metadata = json_is_object(given) ? json_incref(given) : json_object();
        json_object_del(*metadata, ORDER);
        if (!*metadata) status = lw_fail_memory(err);
    }
    json_decref(header);
    return status;
}

static lw_status read_entries(const lw_array *bytes, lw_contents *contents, lw_error *err) {
    return parse(bytes, contents->arrays, NULL, err);
}

const lw_format lw_format_safetensors = {".safetensors", recognises, read_entries};

lw_status lw_safetensors_read(const char *path, lw_layers **tensors, json_t **metadata,
                              lw_error *err) {
    lw_array *bytes;
    *tensors = NULL;
    if (metadata) *metadata = NULL;
    LW_TRY(lw_bytes_read(path, &bytes, err));
    *tensors = lw_layers_create();
    lw_status status = *tensors ? parse(bytes, *tensors, metadata, err) : lw_fail_memory(err);
    lw_array_free(bytes);
    if (status == LW_OK) return LW_OK;
    lw_layers_free(*tensors);
    *tensors = NULL;
    return err ? lw_fail_in(err, status, path, "%s", err->cause) : status;
}

/* Wide elements go first, which aligns every tensor without a gap. */
static void place_tensors(lw_writer *writer) {
    int64_t offset = 0;
    for (int64_t size = 8; size > 0; size /= 2) {
        for (lw_write_slot *slot = writer->slots; slot < writer->slots + writer->count; slot++) {
            if (slot->element_size != size) continue;
            slot->start = offset;
            offset += lw_write_slot_size(slot);
        }
    }
}

static json_t *describe_tensor(const lw_write_slot *slot, bool *failed) {
    json_t *shape = json_array();
    for (int axis = 0; axis < slot->entry.axes; axis++)
        lw_json_add(shape, json_integer(slot->entry.shape[axis]), failed);
    json_int_t start = slot->start, end = start + lw_write_slot_size(slot);
    return json_pack("{ss so s[II]}", "dtype", type_names[slot->entry.type], "shape", shape,
                     "data_offsets", start, end);
}

static char *make_header(const lw_writer *writer) {
    bool failed = false;
    json_t *header = json_object(), *order = json_array();
    json_t *metadata =
        lw_json_set(header, METADATA,
                    writer->metadata ? json_deep_copy(writer->metadata) : json_object(), &failed);
    for (const lw_write_slot *slot = writer->slots; slot < writer->slots + writer->count; slot++) {
        json_t *name = lw_json_add(order, lw_json_string(slot->entry.name), &failed);
        lw_json_set(header, json_string_value(name), describe_tensor(slot, &failed), &failed);
    }
    char *names = lw_json_dump(order, JSON_COMPACT);
    lw_json_set(metadata, ORDER, json_string(names), &failed);
    char *text = failed ? NULL : lw_json_dump(header, JSON_COMPACT);
    free(names);
    json_decref(order);
    json_decref(header);
    return text;
}

static lw_status begin(lw_writer *writer, lw_error *err) {
    for (const lw_write_slot *slot = writer->slots; slot < writer->slots + writer->count; slot++)
        if (slot->entry.type == LW_TEXT || strcmp(slot->entry.name, METADATA) == 0)
            return lw_fail_in(err, LW_ERR_ARGUMENT, writer->output.path,
                              "safetensors cannot hold %s '%s'; end the name in .npz or .csv",
                              slot->entry.type == LW_TEXT ? "the text in" : "an array named",
                              slot->entry.name);
    place_tensors(writer);
    char *header = make_header(writer);
    if (!header) return lw_fail_memory(err);
    int64_t end = lw_round_up(8 + (int64_t)strlen(header), ALIGNMENT);
    lw_writer_add_integer(writer, end - 8, 8);
    lw_text_format(&writer->text, "%-*s", (int)end - 8, header);
    free(header);
    if (end - 8 > HEADER_LIMIT)
        return lw_fail_in(err, LW_ERR_DATA, writer->output.path,
                          "the names and metadata take more than the limit of 16 MB");
    for (int64_t i = 0; i < writer->count; i++)
        writer->slots[i].data_start = end + writer->slots[i].start;
    return lw_writer_flush(writer, 0, err);
}

const lw_write_format lw_write_safetensors = {".safetensors", begin, .has_bfloat16 = true};

lw_status lw_safetensors_write(const char *path, const lw_layers *tensors, const json_t *metadata,
                               lw_error *err) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)metadata, key, value) {
        if (!json_is_string(value))
            return lw_fail(err, LW_ERR_ARGUMENT, "the metadata '%s' is not a string", key);
    }
    return lw_write_layers_as(&lw_write_safetensors, path, tensors, metadata, err);
}

lw_status lw_safetensors_checksum(const lw_layers *tensors, uint32_t *checksum, lw_error *err) {
    *checksum = 0;
    for (const lw_layer *at = tensors->items; at < tensors->items + tensors->count; at++) {
        int64_t size = at->array->columns * lw_type_size(at->array->type);
        LW_LOCAL_CELLS(cells);
        LW_TRY(lw_cells_open(&cells, at->array, err));
        LW_LOCAL_POOL(pool);
        char *row = lw_pool_raw(&pool, at->array->rows ? size : 0, 1);
        if (!row) return lw_fail_memory(err);
        *checksum = crc32_z(*checksum, (const Bytef *)at->name, strlen(at->name) + 1);
        for (int64_t i = 0; size && i < at->array->rows; i++) {
            lw_cells_copy(&cells, i, 1, row);
            *checksum = crc32_z(*checksum, (const Bytef *)row, size);
        }
    }
    return LW_OK;
}
