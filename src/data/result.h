/* Building a result. Jobs write into it without checks, and lw_result_finish checks once. */
#ifndef LW_DATA_RESULT_H
#define LW_DATA_RESULT_H

#include <layerwise/result.h>

#include "base/job.h"
#include "data/layers.h"
#include "data/matrix.h"
#include "data/text/notes.h"

struct lw_result {
    const char *kind;         /* the file in report/kinds that renders it */
    json_t *json;             /* starts with "format", "version", "settings" and "notes" */
    json_t *settings, *notes; /* those two members, borrowed */
    lw_layers *arrays;
    lw_array *ids; /* held: of the arrays' rows, with their heading as its key; or NULL */
    bool failed;   /* memory ran out while it was being built */
};

/* Records the job's settings as they stand, so resolve any that depend on the data first. `job` may
 * be NULL. */
lw_status lw_result_create(const char *kind, const lw_job *job, lw_result **result, lw_error *err);

/* Sets a key of the top object; takes over `value` and returns it, borrowed. */
json_t *lw_result_set(lw_result *result, const char *key, json_t *value);

/* Adds one sentence, or a list of them, to "notes": what was read, dropped or assumed. */
void lw_result_note(lw_result *result, const char *format, ...) LW_PRINTF(2, 3);
void lw_result_notes(lw_result *result, lw_notes notes);

/* Sets "layer_axis", if some of the layers are slices of an array: a list with each such `array`,
 * its `axis`, and the `layers` that came of it with their `indices`. `named` has the same
 * layers in the same order, under the names that the result gives them. */
void lw_result_layer_axis(lw_result *result, const lw_layers *layers, const lw_layers *named);

/* Adds an array of zeros, under a new name, for the caller to fill: `rows` by `columns`, or of one
 * axis for one column. Returns NULL and sets `failed` if memory runs out or `name` is NULL. */
lw_array *lw_result_add_array(lw_result *result, const char *name, lw_type type, int64_t rows,
                              int64_t columns);

/* The same for a column with copies of `texts`, where NULL becomes "". */
void lw_result_add_texts(lw_result *result, const char *name, const char *const *texts,
                         int64_t rows);

/* Values for lw_result_set: a list of strings; and the rows of a float64 matrix, each a list, or a
 * number where it has one column. */
json_t *lw_result_strings(lw_result *result, const char *const *texts, int64_t count);
json_t *lw_result_rows(lw_result *result, lw_matrix values);

/* The name under which the result's ids are written: their heading, unless an array has it. */
const char *lw_result_id_name(const lw_result *result);

/* Sets "ids" to a list of the result's ids, if it has any. */
void lw_result_list_ids(lw_result *result);

/* Returns `status`, or a memory error if building failed. On any failure, frees and clears
 * `*result`. */
lw_status lw_result_finish(lw_result **result, lw_status status, lw_error *err);

#endif
