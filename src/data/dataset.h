/* Layers, labels and groups checked against one another: the door into every job. */
#ifndef LW_DATA_DATASET_H
#define LW_DATA_DATASET_H

#include "base/settings.h"
#include "data/labels.h"
#include "data/layers.h"

typedef struct {
    int task; /* an lw_task */
    bool drop_missing, drop_missing_columns;
    const char *unlabelled;   /* labels that mark rows to leave out, with commas between; or NULL */
    bool gaps_are_unlabelled; /* as among several tasks: a missing label is no error */
} lw_dataset_settings;

/* All of them, and the part for a job without labels. */
extern const lw_setting lw_dataset_table[], lw_missing_table[];

typedef struct {
    lw_layers *layers; /* numeric, without what was dropped; its notes tell what that was */
    int64_t rows;
    const int64_t *kept;      /* each row's place among those given; NULL where none was dropped */
    lw_labels labels, groups; /* no rows where they were not given; a group is a class */
} lw_dataset;

/* `labels` and `groups` may be NULL. Free the data set also on failure.
 *
 * Unless something is to be dropped, the layers are not read here, so the job must call
 * lw_missing_refuse on the rows that it uses. */
lw_status lw_dataset_prepare(const lw_layers *layers, const lw_array *labels,
                             const lw_array *groups, const lw_dataset_settings *settings,
                             lw_dataset *data, lw_error *err);
void lw_dataset_free(lw_dataset *data);

#endif
