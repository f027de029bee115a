#include "chem/molecules.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const lw_setting lw_molecule_read_table[] = {
    {"units", LW_SET_CHOICE, offsetof(lw_molecule_reading, units), "angstrom|bohr", NULL,
     "of the coordinates (default: angstrom, but bohr in the layout of qm7.mat)"},
    {"types", LW_SET_STRING, offsetof(lw_molecule_reading, types), "C,H,...", NULL,
     "the elements of the atom types 1, 2, ... in XYZ files of LAMMPS"},
    {"unchecked", LW_SET_SWITCH, offsetof(lw_molecule_reading, unchecked), NULL, NULL,
     "accept geometries that seem flat, short of hydrogens or in another unit"},
    {0},
};

void lw_molecules_free(lw_molecules *molecules) {
    if (!molecules) return;
    free(molecules->records);
    free(molecules->atoms);
    free(molecules->properties);
    free(molecules->text.data);
    free(molecules->notes.text.data);
    free(molecules->warnings.text.data);
    free(molecules);
}

lw_status lw_molecules_begin(const lw_options *options, lw_molecules **set, lw_error *err) {
    lw_molecule_reading reading;
    *set = NULL;
    LW_TRY(lw_settings_refuse_unknown((const lw_setting *[]){lw_molecule_read_table, NULL}, options,
                                      err));
    LW_TRY(lw_settings_parse(lw_molecule_read_table, options, &reading, err));
    lw_molecules *made = calloc(1, sizeof *made);
    if (!made) return lw_fail_memory(err);
    made->reading = reading;
    lw_text_append(&made->text, "", 1);
    if (made->text.failed) {
        lw_molecules_free(made);
        return lw_fail_memory(err);
    }
    *set = made;
    return LW_OK;
}

lw_status lw_molecules_open(lw_molecules *set, int64_t file, int64_t line, lw_error *err) {
    if (!lw_reserve(&set->records, &set->capacity, set->count + 1, sizeof *set->records))
        return lw_fail_memory(err);
    set->records[set->count++] =
        (lw_molecule_record){.first_atom = set->atom_count, .file = file, .line = line};
    return LW_OK;
}

lw_status lw_molecules_add_atom(lw_molecules *set, lw_atom atom, lw_error *err) {
    lw_molecule_record *record = &set->records[set->count - 1];
    if (record->atom_count == LW_MOST_ATOMS)
        return lw_fail_molecule(set, set->count - 1, err, "has more than %d atoms, the limit",
                                LW_MOST_ATOMS);
    if (!lw_reserve(&set->atoms, &set->atom_capacity, set->atom_count + 1, sizeof atom))
        return lw_fail_memory(err);
    set->atoms[set->atom_count++] = atom;
    record->atom_count++;
    return LW_OK;
}

int64_t lw_molecules_keep(lw_molecules *set, const char *text) {
    int64_t offset = set->text.length;
    if (!text || !*text) return 0;
    lw_text_append(&set->text, text, (int64_t)strlen(text) + 1);
    return set->text.failed ? 0 : offset;
}

void lw_molecules_put(lw_molecules *set, int64_t index, const char *key, const char *value) {
    if (!lw_reserve(&set->properties, &set->property_capacity, set->property_count + 1,
                    sizeof *set->properties)) {
        set->text.failed = true;
        return;
    }
    lw_property *property = &set->properties[set->property_count++];
    property->key = lw_molecules_keep(set, key);
    property->value = lw_molecules_keep(set, value);
    property->earlier = set->records[index].last_property;
    set->records[index].last_property = set->property_count;
}

void lw_molecules_put_number(lw_molecules *set, int64_t index, const char *key, double value) {
    LW_LOCAL_TEXT(number);
    if (!isnan(value)) lw_text_format(&number, "%.17g", value);
    lw_molecules_put(set, index, key, number.data);
    set->text.failed |= number.failed;
}

void lw_molecules_from_bohr(lw_molecules *set, int64_t first) {
    for (int64_t i = first; i < set->atom_count; i++)
        for (int axis = 0; axis < 3; axis++) set->atoms[i].at[axis] *= LW_BOHR;
}

lw_molecules *lw_molecules_view(const lw_molecules *set, const int64_t *listed, int64_t count,
                                lw_pool *pool) {
    lw_molecules *view = LW_NEW(pool, lw_molecules, 1);
    lw_molecule_record *records = LW_NEW(pool, lw_molecule_record, count);
    if (!view || !records) return NULL;
    for (int64_t i = 0; i < count; i++) records[i] = set->records[listed[i]];
    *view = *set;
    view->records = records;
    view->count = count;
    return view;
}

const char *lw_molecules_name(const lw_molecules *molecules, int64_t index) {
    return index >= 0 && index < molecules->count ? lw_molecule_name(molecules, index) : NULL;
}

const char *lw_molecule_property(const lw_molecules *set, int64_t index, const char *key) {
    const char *alike = NULL;
    for (int64_t at = set->records[index].last_property; at; at = set->properties[at - 1].earlier) {
        const char *name = set->text.data + set->properties[at - 1].key,
                   *value = set->text.data + set->properties[at - 1].value;
        if (strcmp(name, key) == 0) return value;
        if (!alike && strcasecmp(name, key) == 0) alike = value;
    }
    return alike;
}

void lw_molecule_blame(const lw_molecules *set, int64_t index, lw_error *err, const char *format,
                       ...) {
    const lw_molecule_record *record = &set->records[index];
    LW_LOCAL_TEXT(cause);
    if (record->name)
        lw_text_format(&cause, "molecule '%.100s' ", lw_molecule_name(set, index));
    else
        lw_text_format(&cause, "molecule %" PRId64 " ", index + 1);
    LW_TEXT_FROM_ARGUMENTS(&cause, format);
    lw_error_set(err, LW_ERR_DATA, record->file ? set->text.data + record->file : NULL,
                 record->line, "%s", cause.failed ? format : cause.data);
}

double lw_atom_distance(const lw_atom *a, const lw_atom *b) {
    double x = a->at[0] - b->at[0], y = a->at[1] - b->at[1], z = a->at[2] - b->at[2];
    return sqrt(x * x + y * y + z * z);
}

int lw_molecule_protons(lw_molecule molecule) {
    int protons = 0;
    for (int i = 0; i < molecule.count; i++) protons += molecule.atoms[i].element;
    return protons;
}

void lw_molecule_formula(lw_molecule molecule, int counts[LW_ELEMENTS]) {
    memset(counts, 0, LW_ELEMENTS * sizeof *counts);
    for (int i = 0; i < molecule.count; i++) counts[molecule.atoms[i].element]++;
}
