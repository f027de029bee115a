/* What --target, --folds and --groups name: a property of the molecules, or a column of a table. */
#ifndef LW_CHEM_IO_COLUMNS_H
#define LW_CHEM_IO_COLUMNS_H

#include "chem/settings.h"
#include "data/names/classes.h"
#include "data/result.h"

/* What a job works on. Start from `set` and `result`, which takes the notes, and free the pool. */
typedef struct {
    const lw_molecules *set;
    lw_result *result;
    lw_items items; /* all of the set */
    const char **target_names;
    lw_matrix
        targets; /* float64, a row for every molecule of the set; no columns without --target */
    const lw_molecules *whole; /* as read, if --drop-missing has made `set` a view of it */
    const int64_t *places;     /* of the molecules of `set` in that one */
    lw_notes warnings;         /* lw_chem_end lists each once in the result */
    lw_pool pool;
} lw_chem_data;

/* Passes on the set's notes and warnings, and reads the targets. Under --drop-missing, `set` then
 * becomes a view of the molecules that have them. */
lw_status lw_chem_data_prepare(lw_chem_data *data, const lw_target_settings *settings,
                               bool needs_target, lw_error *err);

/* The classes into which one property or column sorts the molecules; in the pool of `data`. Fails
 * if a molecule has no value. */
lw_status lw_chem_classes(lw_chem_data *data, const char *key, lw_classes *classes, lw_error *err);

#endif
