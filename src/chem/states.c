#include "chem/states.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "data/text/number.h"

enum { MOST_CHARGE = 100, MOST_MULTIPLICITY = 200, STATES_SHOWN = 6 };

/* The readers sum what a file says of single atoms into "formal_charge" and "unpaired". */
static const char *const CHARGE_KEYS[] = {"charge", "total_charge", "net_charge", "chrg", NULL};
static const char *const MULTIPLICITY_KEYS[] = {"multiplicity", "spin_multiplicity", "mult", NULL};
static const char *const UNPAIRED_KEYS[] = {"uhf", "unpaired", NULL};
static const char *const SPIN_KEYS[] = {"spin", NULL};
static const char *const FORMAL_CHARGE_KEYS[] = {"formal_charge", NULL};

typedef struct {
    const lw_molecules *set;
    lw_names learned;
    const char **charges, **multiplicities; /* for each molecule, if the settings give them */
    bool in_comments;                       /* every comment line is a charge and a multiplicity */
} state_source;

/* The value under the first of the keys that the molecule has and that is no target; or NULL. */
static const char *stated(const state_source *source, int64_t index, const char *const *keys) {
    for (; *keys; keys++) {
        const char *value = lw_molecule_property(source->set, index, *keys);
        for (int64_t k = 0; value && k < source->learned.count; k++)
            if (strcasecmp(source->learned.items[k], *keys) == 0) value = NULL;
        if (value && !lw_field_is_missing(lw_span_of(value))) return value;
    }
    return NULL;
}

static double number_of(const char *text) {
    double value;
    return text && lw_parse_number(text, &value) ? value : NAN;
}

static bool is_whole(double value, int low, int high) {
    return value >= low && value <= high && fabs(value - round(value)) < 0.01;
}

static bool is_odd(double value) {
    return lround(value) % 2 != 0;
}

bool lw_states_open_shell(const lw_molecules *set, int64_t index) {
    state_source source = {set};
    return fabs(number_of(stated(&source, index, CHARGE_KEYS))) > 0.5 ||
           number_of(stated(&source, index, MULTIPLICITY_KEYS)) > 1 ||
           number_of(stated(&source, index, SPIN_KEYS)) > 1;
}

/* "0 1", as the inputs of quantum chemistry have it. Other pairs of numbers soon break the parity.
 */
static bool comments_hold_states(const state_source *source) {
    for (int64_t i = 0; i < source->set->count; i++) {
        const char *comment = lw_molecule_property(source->set, i, "comment");
        char *middle, *end;
        if (!comment || !stated(source, i, (const char *[]){"value1", NULL}) ||
            !stated(source, i, (const char *[]){"value2", NULL}))
            return false;
        long charge = strtol(comment, &middle, 10), multiplicity = strtol(middle, &end, 10);
        if (*end || charge < -4 || charge > 4 || multiplicity < 1 || multiplicity > 9 ||
            (lw_molecule_protons(lw_molecule_at(source->set, i)) - charge + multiplicity) % 2 == 0)
            return false;
    }
    return true;
}

static lw_status read_charge(const state_source *source, int64_t index, int *charge,
                             lw_error *err) {
    const char *text = source->charges       ? source->charges[index]
                       : source->in_comments ? lw_molecule_property(source->set, index, "value1")
                                             : stated(source, index, CHARGE_KEYS);
    if (!text) text = stated(source, index, FORMAL_CHARGE_KEYS);
    if (text && !is_whole(number_of(text), -MOST_CHARGE, MOST_CHARGE))
        return lw_fail_molecule(source->set, index, err,
                                "has the charge '%.40s', which is not a whole number up to %d; "
                                "--charge names another property, or gives one charge to all",
                                text, MOST_CHARGE);
    *charge = text ? (int)lround(number_of(text)) : 0;
    return LW_OK;
}

static int electrons_of(const lw_molecules *set, int64_t index) {
    return lw_molecule_protons(lw_molecule_at(set, index)) - set->records[index].state.charge;
}

/* The unpaired electrons are odd if the electrons are, and the multiplicity is then even. */
static lw_spin_convention convention_of(const state_source *source) {
    int64_t all = 0, as_unpaired = 0, as_multiplicity = 0;
    for (int64_t i = 0; i < source->set->count; i++) {
        double spin = number_of(stated(source, i, SPIN_KEYS));
        all += !isnan(spin);
        if (!is_whole(spin, 0, MOST_MULTIPLICITY)) continue;
        bool same_parity = is_odd(spin) == is_odd(electrons_of(source->set, i));
        as_unpaired += same_parity;
        as_multiplicity += !same_parity && spin > 0.5;
    }
    return all == 0                 ? LW_SPIN_UNKNOWN
           : as_multiplicity == all ? LW_SPIN_MULTIPLICITY
           : as_unpaired == all     ? LW_SPIN_UNPAIRED
                                    : LW_SPIN_QUANTUM_NUMBER;
}

static lw_status read_multiplicity(const state_source *source, int64_t index, int convention,
                                   int *multiplicity, lw_error *err) {
    int electrons = electrons_of(source->set, index);
    const char *text = source->multiplicities ? source->multiplicities[index]
                       : source->in_comments  ? lw_molecule_property(source->set, index, "value2")
                                              : stated(source, index, MULTIPLICITY_KEYS);
    const char *what = text ? "multiplicity" : "spin";
    double value = number_of(text);
    if (!text && (text = stated(source, index, SPIN_KEYS))) {
        value = number_of(text) * (convention == LW_SPIN_QUANTUM_NUMBER ? 2 : 1);
        value += convention != LW_SPIN_MULTIPLICITY;
    } else if (!text) {
        /* Marks on single atoms may leave out an electron, such as a metal's. */
        double unpaired = number_of(stated(source, index, UNPAIRED_KEYS));
        value = is_whole(unpaired, 0, MOST_MULTIPLICITY - 2) ? unpaired + 1 : 1;
        value += is_odd(value) == is_odd(electrons);
    }
    if (!is_whole(value, 1, MOST_MULTIPLICITY) || is_odd(value) == is_odd(electrons))
        return lw_fail_molecule(source->set, index, err,
                                "has the %s '%.40s', which its %d electrons cannot have; check its "
                                "charge and its hydrogens, or give --multiplicity",
                                what, text, electrons);
    *multiplicity = (int)lround(value);
    return LW_OK;
}

lw_status lw_states_read(lw_molecules *set, const char **charges, const char **multiplicities,
                         lw_names learned, int *convention, lw_error *err) {
    state_source source = {set, learned, charges, multiplicities};
    source.in_comments = comments_hold_states(&source);
    for (int64_t i = 0; i < set->count; i++)
        LW_TRY(read_charge(&source, i, &set->records[i].state.charge, err));
    if (*convention == LW_SPIN_UNKNOWN) *convention = convention_of(&source);
    for (int64_t i = 0; i < set->count; i++)
        LW_TRY(
            read_multiplicity(&source, i, *convention, &set->records[i].state.multiplicity, err));
    return LW_OK;
}

bool lw_states_contain(lw_state_list list, lw_electronic_state state) {
    for (int64_t i = 0; i < list.count; i++)
        if (list.items[i].charge == state.charge &&
            list.items[i].multiplicity == state.multiplicity)
            return true;
    return false;
}

static int by_charge_and_spin(const void *first, const void *second) {
    const lw_electronic_state *a = first, *b = second;
    return a->charge != b->charge ? a->charge - b->charge : a->multiplicity - b->multiplicity;
}

lw_state_list lw_states_of(const lw_molecules *set, lw_items items, lw_pool *pool) {
    lw_state_list list = {LW_NEW(pool, lw_electronic_state, items.count)};
    if (!list.items) return list;
    for (int64_t i = 0; i < items.count; i++) {
        lw_electronic_state state = set->records[items.at[i]].state;
        if (!lw_states_contain(list, state)) list.items[list.count++] = state;
    }
    qsort(list.items, list.count, sizeof *list.items, by_charge_and_spin);
    return list;
}

lw_status lw_states_check(lw_state_list seen, const lw_molecules *set, lw_error *err) {
    for (int64_t i = 0; i < set->count; i++) {
        lw_electronic_state state = set->records[i].state;
        if (lw_states_contain(seen, state)) continue;
        LW_LOCAL_TEXT(list);
        for (int64_t k = 0; k < LW_MIN(seen.count, STATES_SHOWN); k++)
            lw_text_format(&list, "%s(%d, %d)", k ? ", " : "", seen.items[k].charge,
                           seen.items[k].multiplicity);
        if (list.failed) return lw_fail_memory(err);
        return lw_fail_molecule(
            set, i, err,
            "has charge %d and spin multiplicity %d, and the model has seen only %s%s; %s",
            state.charge, state.multiplicity, list.data, seen.count > STATES_SHOWN ? ", ..." : "",
            state.charge == 0 && state.multiplicity == 2
                ? "its electrons are odd in number, so check its charge and its hydrogens"
                : "train on such molecules too");
    }
    return LW_OK;
}

/* The list is sorted, so alike states are neighbours. */
int64_t lw_state_class(lw_state_list list, lw_electronic_state state) {
    for (int64_t i = 0, class = 0; i < list.count; i++) {
        class += i > 0 && !lw_states_alike(list.items[i], list.items[i - 1]);
        if (lw_states_alike(list.items[i], state)) return class;
    }
    return -1;
}

int64_t lw_state_classes(lw_state_list list) {
    int64_t count = 1;
    for (int64_t i = 1; i < list.count; i++)
        count += !lw_states_alike(list.items[i], list.items[i - 1]);
    return count;
}

void lw_record_states(lw_state_list list, json_t *object, bool *failed) {
    json_t *states = lw_json_set(object, "states", json_array(), failed);
    for (int64_t i = 0; i < list.count; i++)
        lw_json_add(states,
                    json_pack("{si si}", "charge", list.items[i].charge, "multiplicity",
                              list.items[i].multiplicity),
                    failed);
}
