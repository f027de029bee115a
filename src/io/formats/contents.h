/* What a format of arrays provides, and what a file of one holds. io/formats/formats.c lists the
 * formats; text tables are in io/table/table.h. */
#ifndef LW_IO_FORMATS_CONTENTS_H
#define LW_IO_FORMATS_CONTENTS_H

#include "base/error.h"
#include "data/layers.h"
#include "io/bytes.h"

enum { LW_NESTING_LIMIT = 32, LW_ENTRY_LIMIT = 100000 };

typedef struct {
    const char *key, *reason; /* the reason completes a sentence: "holds complex numbers; ..." */
} lw_refusal;

typedef struct {
    /* In stored order, named by their keys; "" where there is no key. Their notes reach the user.
     */
    lw_layers *arrays;
    const char *key; /* if not NULL, a format may leave out what does not lie under it */
    lw_refusal *refusals;
    int64_t refusal_count, refusal_capacity;
    lw_name_index aside; /* the entries that are read only where a key asks for them */
} lw_contents;

typedef struct {
    const char *extensions; /* ".h5 .hdf5": for the names of layers, and to pick a folder's files */
    bool (*recognises)(const lw_array *bytes); /* by the content, which has at least one byte */
    /* Adds each array with lw_layers_take. Its errors need not name the file. */
    lw_status (*read)(const lw_array *bytes, lw_contents *contents, lw_error *err);
} lw_format;

#define lw_fail_format(err, ...) lw_fail(err, LW_ERR_FORMAT, __VA_ARGS__)

/* For a format that finds one of these inside: the error that says how to convert it. */
lw_status lw_refuse_torch(const char *file, lw_error *err);
lw_status lw_refuse_workbook(lw_error *err);

/* Replaces `contents`, which starts as {0}, by those of the file. Free it also on failure. The
 * arrays keep `bytes` alive, and know their file and key. */
lw_status lw_contents_read(const lw_format *format, const lw_array *bytes, const char *key,
                           lw_contents *contents, lw_error *err);
void lw_contents_free(lw_contents *contents);

/* The key of an entry whose name cannot be read either. */
#define LW_NAMELESS "a variable"

/* Records an entry that cannot be read. It is an error only for those who ask for it. `key` is
 * copied, and `reason` must be a constant. */
lw_status lw_contents_refuse(lw_contents *contents, const char *key, const char *reason,
                             lw_error *err);

/* Marks an entry as one that describes the samples or an axis, and so is no layer by default. */
lw_status lw_contents_set_aside(lw_contents *contents, const char *key, lw_error *err);

/* Whether the entry `name` is among those that `key`, which may be NULL, stands for. */
bool lw_contents_cover(const lw_contents *contents, const char *key, const char *name);

/* Fails past either limit. */
lw_status lw_check_nesting(int depth, int64_t entries, lw_error *err);

/* Whether `name` is `key` or lies below it, as "a/b", "a.b" and "a{1}" do below "a". */
bool lw_key_covers(const char *key, const char *name);

/* The same without what lies below. '/' and '.' are alike, and a leading '/' does not count. */
bool lw_key_equals(const char *key, const char *name);

#endif
