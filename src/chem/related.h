/* Which molecules are held out together, in a cross-validation and wherever a model chooses or
 * calibrates by held-out errors. */
#ifndef LW_CHEM_RELATED_H
#define LW_CHEM_RELATED_H

#include "chem/io/columns.h"

typedef struct {
    /* Repeats, conformers, stereoisomers, ions and trajectory frames make one compound. Each
     * molecule is its own under --held-out rows. */
    lw_partition compounds;
    lw_partition
        stretches; /* runs of a compound's frames, for where there is no other to hold out */

    enum { LW_HOLD_ROWS, LW_HOLD_COMPOUNDS, LW_HOLD_STRETCHES, LW_HOLD_GIVEN } kind;
    lw_partition groups; /* those of that kind */
} lw_related_molecules;

/* Finds them in the pool of `data`, and notes in its result what was decided. Fails where --groups
 * names nothing, or for lack of memory. */
lw_status lw_relate_molecules(lw_chem_data *data, const lw_chem_train_settings *settings,
                              lw_related_molecules *related, lw_error *err);

/* The group of every molecule of the set, for a fit to the listed ones. If those are all of one
 * group, it is the stretches. */
const int64_t *lw_related_within(const lw_related_molecules *related, lw_items items);

/* Sets "held_out" and "held_out_count". */
void lw_record_related(const lw_related_molecules *related, lw_result *result);

#endif
