#include "chem/related.h"

#include <inttypes.h>
#include <stdlib.h>

#include "chem/bonds.h"
#include "chem/duplicates.h"
#include "data/names/index.h"

enum {
    STRETCHES = 10,      /* of a compound */
    FEWEST_NAMES = 5,    /* a name on more than this share of a set is a program's remark */
    DOMINANT_TENTHS = 9, /* a compound with more of the set leaves too little to learn from */
};

typedef struct {
    uint64_t key;
    int64_t molecule;
} keyed_molecule;

static int by_key(const void *first, const void *second) {
    const keyed_molecule *a = first, *b = second;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->molecule > b->molecule) - (a->molecule < b->molecule);
}

static void link_equal_keys(keyed_molecule *keys, int64_t count, int64_t *parents) {
    qsort(keys, count, sizeof *keys, by_key);
    for (int64_t i = 1; i < count; i++)
        if (keys[i].key == keys[i - 1].key)
            lw_forest_link(parents, keys[i].molecule, keys[i - 1].molecule);
}

static bool link_bond_graphs(const lw_molecules *set, keyed_molecule *keys, int64_t *parents) {
    for (int64_t i = 0; i < set->count; i++) {
        keys[i].molecule = i;
        if (!lw_bond_graph_hash(lw_molecule_at(set, i), &keys[i].key)) return false;
    }
    link_equal_keys(keys, set->count, parents);
    return true;
}

/* A bond that vibrates or breaks changes the graph, so each frame is also compared with the last
 * one that has the same elements in the same order. */
static void link_frames(const lw_molecules *set, keyed_molecule *keys, int64_t *parents) {
    for (int64_t i = 0; i < set->count; i++) {
        lw_molecule m = lw_molecule_at(set, i);
        keys[i] = (keyed_molecule){0, i};
        for (int k = 0; k < m.count; k++) keys[i].key = keys[i].key * 1000003 + m.atoms[k].element;
    }
    qsort(keys, set->count, sizeof *keys, by_key);
    for (int64_t i = 1; i < set->count; i++) {
        lw_molecule a = lw_molecule_at(set, keys[i].molecule),
                    b = lw_molecule_at(set, keys[i - 1].molecule);
        if (keys[i].key == keys[i - 1].key && a.count == b.count && lw_bonds_agree(a, b))
            lw_forest_link(parents, keys[i].molecule, keys[i - 1].molecule);
    }
}

/* Tautomers and protonation states have other bonds, and often one name. Names are also used twice
 * by accident, so the atoms other than hydrogen must agree. */
static bool link_namesakes(const lw_molecules *set, keyed_molecule *keys, int64_t *parents) {
    lw_name_index names = {0};
    int64_t count = 0;
    for (int64_t i = 0; i < set->count; i++)
        lw_name_index_add(&names, lw_span_of(lw_molecule_name(set, i)), i);
    for (int64_t i = 0; !names.failed && i < set->count; i++) {
        lw_name_entry entry = lw_name_index_find(&names, lw_span_of(lw_molecule_name(set, i)));
        if (entry.count == 1 || entry.count * FEWEST_NAMES > set->count) continue;
        int formula[LW_ELEMENTS];
        uint64_t key = entry.first;
        lw_molecule_formula(lw_molecule_at(set, i), formula);
        for (int element = 2; element < LW_ELEMENTS; element++)
            key = key * 1000003 + formula[element];
        keys[count++] = (keyed_molecule){key, i};
    }
    link_equal_keys(keys, count, parents);
    free(names.slots);
    return !names.failed;
}

/* Cuts each compound, in the order of the set, and then joins the stretches that share a geometry.
 */
static lw_status find_stretches(const lw_molecules *set, const lw_partition *compounds,
                                lw_pool *pool, lw_partition *stretches, lw_error *err) {
    int64_t *parents = lw_identity(pool, set->count);
    if (pool->failed) return lw_fail_memory(err);
    for (int64_t compound = 0; compound < compounds->count; compound++) {
        const int64_t *members = lw_group_members(compounds, compound);
        int64_t size = lw_group_size(compounds, compound);
        for (int64_t i = 1; i < size; i++)
            if (i * STRETCHES / size == (i - 1) * STRETCHES / size)
                lw_forest_link(parents, members[i], members[i - 1]);
    }
    lw_partition cut = lw_forest_partition(parents, set->count, pool);
    int64_t *twins = lw_identity(pool, set->count);
    if (pool->failed) return lw_fail_memory(err);
    LW_TRY(lw_link_duplicates(set, twins, err));
    lw_partition duplicates = lw_forest_partition(twins, set->count, pool);
    *stretches = lw_partition_join(&cut, &duplicates, pool);
    if (pool->failed) return lw_fail_memory(err);
    /* A geometry that keeps coming back, as the minimum of a scan does, would join them all. */
    if (2 * stretches->largest > set->count) *stretches = cut;
    return LW_OK;
}

static lw_status find_compounds(const lw_molecules *set, lw_pool *pool,
                                lw_related_molecules *related, lw_error *err) {
    LW_LOCAL_POOL(own);
    keyed_molecule *keys = LW_NEW(&own, keyed_molecule, set->count);
    int64_t *parents = lw_identity(pool, set->count);
    if (own.failed || pool->failed || !link_bond_graphs(set, keys, parents) ||
        !link_namesakes(set, keys, parents))
        return lw_fail_memory(err);
    link_frames(set, keys, parents);
    related->compounds = lw_forest_partition(parents, set->count, pool);
    return find_stretches(set, &related->compounds, pool, &related->stretches, err);
}

static lw_status take_given(lw_chem_data *data, const char *key, lw_related_molecules *related,
                            lw_error *err) {
    lw_classes classes;
    LW_TRY(lw_chem_classes(data, key, &classes, err));
    related->kind = LW_HOLD_GIVEN;
    related->groups = lw_partition_of(classes.of, data->set->count, classes.count, &data->pool);
    if (classes.count == data->set->count)
        lw_note(&data->warnings,
                "no two molecules share a group, so --groups keeps nothing together");
    return data->pool.failed ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_relate_molecules(lw_chem_data *data, const lw_chem_train_settings *settings,
                              lw_related_molecules *related, lw_error *err) {
    int64_t count = data->set->count;
    lw_partition rows = lw_partition_by_id(NULL, NULL, count, &data->pool);
    if (data->pool.failed) return lw_fail_memory(err);
    *related = (lw_related_molecules){rows, rows, LW_HOLD_ROWS, rows};
    if (settings->groups && settings->held_out != LW_HELD_OUT_AUTO)
        return lw_fail(err, LW_ERR_ARGUMENT, "give --groups or --held-out, not both");
    if (settings->held_out == LW_HELD_OUT_ROWS) return LW_OK;
    LW_TRY(find_compounds(data->set, &data->pool, related, err));
    if (settings->groups) return take_given(data, settings->groups, related, err);
    if (related->compounds.count == count) return LW_OK;
    if (settings->held_out == LW_HELD_OUT_STRETCHES ||
        10 * related->compounds.largest > DOMINANT_TENTHS * count) {
        related->kind = LW_HOLD_STRETCHES;
        related->groups = related->stretches;
        lw_result_note(data->result,
                       "%sstretches of consecutive frames are held out, so errors are those on new "
                       "geometries, not on new compounds",
                       settings->held_out == LW_HELD_OUT_AUTO ? "the set is mostly one compound; "
                                                              : "");
        return LW_OK;
    }
    related->kind = LW_HOLD_COMPOUNDS;
    related->groups = related->compounds;
    lw_result_note(data->result,
                   "the %" PRId64 " molecules are %" PRId64
                   " compounds, whose repeats, conformers and "
                   "frames are held out together; --held-out changes that",
                   count, related->compounds.count);
    return LW_OK;
}

const int64_t *lw_related_within(const lw_related_molecules *related, lw_items items) {
    for (int64_t i = 1; i < items.count; i++)
        if (related->groups.of[items.at[i]] != related->groups.of[items.at[0]])
            return related->groups.of;
    return related->stretches.of;
}

void lw_record_related(const lw_related_molecules *related, lw_result *result) {
    static const char *const words[] = {"rows", "compounds", "stretches", "groups"};
    lw_result_set(result, "held_out", json_string(words[related->kind]));
    lw_result_set(result, "held_out_count", json_integer(related->groups.count));
}
