/* What a run of training is given besides its options. Everything is borrowed. */
#ifndef LW_MODEL_TRAIN_CONFIG_H
#define LW_MODEL_TRAIN_CONFIG_H

#include "model/kind.h"

/* The training log, as a monitor sees it. */
typedef struct {
    json_t *entries,
        *last;           /* the result's "history", and its newest entry, which may be added to */
    int64_t count, step; /* the entries, and the steps so far */
    bool stop;           /* set it to end the stage */
} lw_history;

typedef struct lw_train_config {
    const lw_array *inputs, *labels;
    const lw_model *init;  /* instead of the option "init" */
    bool one_target_scale; /* numeric targets share one deviation */
    void *user;

    /* For a cross-validation: the rows to hold out, ascending, in place of --validation. Their
     * score is then the mean squared error of the kind's own outputs. */
    lw_items held;

    /* Makes a step's inputs in place of reading them: an endless stream of fresh versions of the
     * listed rows, in the user's units. `inputs` still gives shapes, scaling and validation rows.
     * The values must depend on `number` and `rows` alone. The rows may be replaced by others,
     * whose labels are then used. */
    void (*draw)(void *user, int64_t number, int64_t *rows, lw_matrix inputs);

    /* Called for each entry of the log. The model is as it would be returned now, and may be used.
     */
    lw_status (*monitor)(void *user, const lw_model *model, lw_history *history, lw_error *err);
} lw_train_config;

#endif
