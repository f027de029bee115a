/* A set of molecules, and how readers build one. */
#ifndef LW_CHEM_MOLECULES_H
#define LW_CHEM_MOLECULES_H

#include <layerwise/molecules.h>

#include "base/array.h"
#include "base/error.h"
#include "base/settings.h"
#include "base/text.h"
#include "chem/elements.h"
#include "data/text/notes.h"

enum { LW_MOST_ATOMS = 1000 };

typedef struct {
    double at[3]; /* in ångström */
    int element;
    /* Only while it is read. An atom named OW is `guessed` to be oxygen from its first letter; one
     * named CA is calcium, unless its bonds show it to be carbon, the `alternative`. */
    uint8_t alternative;
    bool guessed;
} lw_atom;

typedef struct {
    const lw_atom *atoms;
    int count;
} lw_molecule;

/* A molecule's total charge, and its spin multiplicity 2S + 1. */
typedef struct {
    int charge, multiplicity;
} lw_electronic_state;

/* Strings are offsets into the set's `text`; 0 is the empty one. */
typedef struct {
    int64_t first_atom, atom_count;
    int64_t name, alias; /* a table may use either */
    int64_t file, line;
    int64_t source;        /* the name that its file gives: "mol2" for set/mol2.xyz */
    int64_t last_property; /* counted from 1 */
    bool drawing;          /* its file marks it as 2D */
    int unsaturated;       /* an atom, from 1, whose listed bonds leave room for hydrogen; or 0 */
    lw_electronic_state state; /* set by lw_states_read, in a job's view of the set */
} lw_molecule_record;

typedef struct {
    int64_t key, value, earlier;
} lw_property;

typedef enum { LW_UNITS_USUAL = -1, LW_ANGSTROM, LW_BOHR_UNITS } lw_length_units;

typedef struct {
    int units;         /* an lw_length_units */
    const char *types; /* "C,H,O", or NULL; it lasts only while the set is read */
    bool unchecked;
} lw_molecule_reading;

/* Appending never fails: test `text.failed` at the end. */
struct lw_molecules {
    lw_molecule_record *records;
    lw_atom *atoms;
    lw_property *properties;
    int64_t count, atom_count, property_count;
    int64_t capacity, atom_capacity, property_capacity;
    lw_text text;
    lw_notes notes, warnings;
    int64_t cells, ghosts; /* molecules that came with a periodic cell; atoms that were left out */
    lw_molecule_reading reading;
};

/* The options of lw_molecules_read, which fill an lw_molecule_reading. */
extern const lw_setting lw_molecule_read_table[];

/* An empty set, which is to be read as `options` say. */
lw_status lw_molecules_begin(const lw_options *options, lw_molecules **set, lw_error *err);

/* Starts the next molecule. `file` is a kept string. */
lw_status lw_molecules_open(lw_molecules *set, int64_t file, int64_t line, lw_error *err);

/* Adds to the last molecule. */
lw_status lw_molecules_add_atom(lw_molecules *set, lw_atom atom, lw_error *err);

/* Copies a string into the set, and returns its offset. */
int64_t lw_molecules_keep(lw_molecules *set, const char *text);
void lw_molecules_put(lw_molecules *set, int64_t index, const char *key, const char *value);

/* The same for one cell of an array. */
void lw_molecules_put_number(lw_molecules *set, int64_t index, const char *key, double value);

/* Converts the atoms from `first` on from Bohr. */
void lw_molecules_from_bohr(lw_molecules *set, int64_t first);

/* Checks the geometries and adds the warnings. Unless all is well, frees and clears `*set`. */
lw_status lw_molecules_finish(lw_molecules **set, lw_status status, lw_error *err);

/* The listed molecules, in `pool`, over the atoms and text of `set`. NULL when memory runs out. */
lw_molecules *lw_molecules_view(const lw_molecules *set, const int64_t *listed, int64_t count,
                                lw_pool *pool);

static inline lw_molecule lw_molecule_at(const lw_molecules *set, int64_t index) {
    const lw_molecule_record *record = &set->records[index];
    return (lw_molecule){set->atoms + record->first_atom, (int)record->atom_count};
}

static inline const char *lw_molecule_name(const lw_molecules *set, int64_t index) {
    return set->text.data + set->records[index].name;
}

/* The value under `key`, or else under it in another letter case, or NULL. */
const char *lw_molecule_property(const lw_molecules *set, int64_t index, const char *key);

/* Fails with "FILE:LINE: molecule 'NAME' " and the rest. */
void lw_molecule_blame(const lw_molecules *set, int64_t index, lw_error *err, const char *format,
                       ...) LW_PRINTF(4, 5);
#define lw_fail_molecule(...) (lw_molecule_blame(__VA_ARGS__), LW_ERR_DATA)

double lw_atom_distance(const lw_atom *a, const lw_atom *b);

/* The sum of the atomic numbers: the electrons of the neutral molecule. */
int lw_molecule_protons(lw_molecule molecule);

/* How many atoms of each element. */
void lw_molecule_formula(lw_molecule molecule, int counts[LW_ELEMENTS]);

#endif
