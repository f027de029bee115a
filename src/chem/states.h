/* The charge and spin of molecules: reading them, and which of them a model has seen. */
#ifndef LW_CHEM_STATES_H
#define LW_CHEM_STATES_H

#include "chem/molecules.h"
#include "data/names/match.h"
#include "data/partition.h"

/* What the property "spin" holds, which differs from program to program. */
typedef enum {
    LW_SPIN_UNKNOWN,
    LW_SPIN_MULTIPLICITY,
    LW_SPIN_UNPAIRED,
    LW_SPIN_QUANTUM_NUMBER
} lw_spin_convention;

typedef struct {
    lw_electronic_state *items; /* each once; none for a model that has not recorded them */
    int64_t count;
    int convention; /* an lw_spin_convention */
} lw_state_list;

/* Sets the `state` of each record: from the texts `charges` and `multiplicities`, unless they are
 * NULL; else from the properties; else neutral with the lowest multiplicity. Properties among
 * `learned`, the names of the targets, are passed over. An unknown `*convention` is set from the
 * values of "spin", if there are any. Fails with LW_ERR_DATA where a value is no charge or no
 * possible multiplicity. */
lw_status lw_states_read(lw_molecules *set, const char **charges, const char **multiplicities,
                         lw_names learned, int *convention, lw_error *err);

/* Whether a molecule's own properties give it a charge or unpaired electrons. */
bool lw_states_open_shell(const lw_molecules *set, int64_t index);

/* The states of the listed molecules, in `pool`, through which alone it fails. */
lw_state_list lw_states_of(const lw_molecules *set, lw_items items, lw_pool *pool);
bool lw_states_contain(lw_state_list list, lw_electronic_state state);

/* Fails with LW_ERR_DATA at the first molecule whose state is not among those `seen`. */
lw_status lw_states_check(lw_state_list seen, const lw_molecules *set, lw_error *err);

/* Whether a model takes two states for one. The atoms already tell a doublet from a singlet of the
 * same charge, so only spin above the lowest counts. */
static inline bool lw_states_alike(lw_electronic_state a, lw_electronic_state b) {
    return a.charge == b.charge && (a.multiplicity - 1) / 2 == (b.multiplicity - 1) / 2;
}

/* The sets of alike states are numbered in the order of the list. These give their number, and that
 * of a state's set, which is -1 if it has none. */
int64_t lw_state_classes(lw_state_list list);
int64_t lw_state_class(lw_state_list list, lw_electronic_state state);

/* Sets "states", a list of objects with "charge" and "multiplicity". */
void lw_record_states(lw_state_list list, json_t *object, bool *failed);

#endif
