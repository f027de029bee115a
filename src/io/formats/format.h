/* What an array format provides, and what a file of one holds. Text tables are in io/table/sheet.h.
 */
#ifndef LW_IO_FORMATS_FORMAT_H
#define LW_IO_FORMATS_FORMAT_H

#include "data/layers.h"
#include "io/bytes.h"

enum { LW_NESTING_LIMIT = 32, LW_ENTRY_LIMIT = 100000 };

typedef struct {
    lw_layers *arrays; /* in stored order, named by their keys; "" where there is no key */
    json_t *refusals;  /* from the key of what cannot be read to the reason: "holds ..." */
    const char *key;   /* if not NULL, a format may leave out what does not lie under it */
} lw_contents;

typedef struct {
    bool (*recognises)(const lw_array *bytes);
    lw_status (*read)(const lw_array *bytes, lw_contents *contents, lw_error *err);
} lw_format;

extern const lw_format lw_format_npy, lw_format_npz, lw_format_idx, lw_format_safetensors,
    lw_format_mat, lw_format_hdf5;

/* Recognises pickles and other files that are not read, and says how to convert them. */
extern const lw_format lw_format_foreign;
lw_status lw_refuse_torch(const char *file, lw_error *err);
lw_status lw_refuse_workbook(const char *file, lw_error *err);

/* NULL for a file that may be a text table. */
const lw_format *lw_format_of(const lw_array *bytes);

/* Free the contents also on failure. */
lw_status lw_contents_read(const lw_format *format, const lw_array *bytes, const char *key,
                           lw_contents *contents, lw_error *err);
void lw_contents_free(lw_contents *contents);

/* The key of an entry whose name cannot be read either. */
#define LW_NAMELESS "a variable"

/* Records an entry that cannot be read. It is an error only for those who ask for it. */
lw_status lw_contents_refuse(lw_contents *contents, const char *key, const char *reason,
                             lw_error *err);

/* Fails past either limit. */
lw_status lw_check_nesting(int depth, int64_t entries, lw_error *err);

/* Whether `name` is `key` or lies below it, as "a/b", "a.b" and "a{1}" do below "a". */
bool lw_key_covers(const char *key, const char *name);

/* The same without what lies below. '/' and '.' are alike, and a leading '/' does not count. */
bool lw_key_equals(const char *key, const char *name);

#endif
