/* The options that all kinds share, and where a kind's own lie behind the lw_model. */
#ifndef LW_MODEL_SETTINGS_H
#define LW_MODEL_SETTINGS_H

#include "model/kind.h"

/* Gives an lw_model the defaults of the options that its kind may not offer. */
extern const lw_setting lw_shared_table[];

/* Filled by lw_verb_table. */
typedef struct {
    bool drop_missing, no_binarize, no_input;
    int64_t count;
    const char *layer, *unlabelled;
} lw_verb_settings;

static inline size_t lw_own_offset(void) {
    return lw_round_up(sizeof(lw_model), 64);
}

/* Appends `table` without its groups, moved by `offset`, and returns the new count. Names that are
 * there already are passed over. */
int lw_table_flatten(const lw_setting *table, size_t offset, lw_setting flat[LW_MODEL_SETTINGS],
                     int count);

#endif
