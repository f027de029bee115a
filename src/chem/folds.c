#include "chem/folds.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/random.h"

/* A group, or a molecule by itself. */
typedef struct {
    double target;
    int64_t id, size;
} unit;

static int by_target(const void *first, const void *second) {
    const unit *a = first, *b = second;
    if (a->target != b->target) return a->target < b->target ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

/* Deals each run of `folds` units, which have like targets, in random order to the fold that is
 * then the smallest. */
static void deal(const unit *units, int64_t count, int64_t folds, uint64_t seed, int64_t *room,
                 int64_t *fold_of_unit) {
    int64_t *sizes = room, *order = room + folds;
    lw_random random = lw_random_stream(seed, "folds", 0);
    for (int64_t first = 0; first < count; first += folds) {
        int64_t run = LW_MIN(folds, count - first);
        lw_random_permutation(&random, order, run);
        for (int64_t i = 0; i < run; i++) {
            const unit *next = &units[first + order[i]];
            int64_t smallest = 0;
            for (int64_t fold = 1; fold < folds; fold++)
                if (sizes[fold] < sizes[smallest]) smallest = fold;
            sizes[smallest] += next->size;
            fold_of_unit[next->id] = smallest;
        }
    }
}

static lw_status stratify(lw_chem_data *data, int64_t wanted, lw_molecule_classes groups,
                          uint64_t seed, lw_molecule_classes *folds, lw_error *err) {
    lw_items items = data->items;
    int64_t count = groups.count ? groups.count : items.count;
    if (wanted < 2) return lw_fail(err, LW_ERR_ARGUMENT, "--folds must be at least 2");
    if (wanted > count)
        return lw_fail(err, LW_ERR_DATA,
                       "%" PRId64 " %s are too few for %" PRId64 " folds; lower --folds", count,
                       groups.count ? "groups" : "molecules", wanted);
    unit *units = LW_NEW(&data->pool, unit, count);
    int64_t *room = LW_NEW(&data->pool, int64_t, 2 * wanted);
    int64_t *fold_of_unit = LW_NEW(&data->pool, int64_t, count);
    *folds = (lw_molecule_classes){wanted, LW_NEW(&data->pool, const char *, wanted),
                                   LW_NEW(&data->pool, int64_t, data->set->count)};
    for (int64_t fold = 0; !data->pool.failed && fold < wanted; fold++)
        folds->names[fold] = lw_pool_format(&data->pool, "%" PRId64, fold);
    if (data->pool.failed) return lw_fail_memory(err);

    for (int64_t i = 0; i < items.count; i++) {
        int64_t id = groups.count ? groups.of[items.at[i]] : i;
        double target = lw_matrix_get(data->targets, items.at[i], 0);
        units[id].id = id;
        units[id].size++;
        units[id].target += (target - units[id].target) / (double)units[id].size;
    }
    qsort(units, count, sizeof *units, by_target);
    deal(units, count, wanted, seed, room, fold_of_unit);
    for (int64_t i = 0; i < items.count; i++)
        folds->of[items.at[i]] = fold_of_unit[groups.count ? groups.of[items.at[i]] : i];
    return LW_OK;
}

static lw_status check_given(lw_chem_data *data, const char *key, lw_molecule_classes groups,
                             lw_molecule_classes folds, lw_error *err) {
    if (folds.count < 2)
        return lw_fail(err, LW_ERR_DATA, "all molecules have the same '%s', so it makes no folds",
                       key);
    int64_t *seen_in = LW_NEW(&data->pool, int64_t, groups.count); /* a fold, counted from 1 */
    if (!seen_in) return lw_fail_memory(err);
    for (int64_t i = 0; groups.count && i < data->items.count; i++) {
        int64_t group = groups.of[data->items.at[i]], fold = folds.of[data->items.at[i]];
        if (seen_in[group] && seen_in[group] != fold + 1) {
            lw_chem_warn(data, lw_json_format("the folds of '%s' split groups, such as '%s'; give "
                                              "--folds a number to keep them whole",
                                              key, groups.names[group]));
            break;
        }
        seen_in[group] = fold + 1;
    }
    return LW_OK;
}

/* Where all have one name, it is a program's remark or the set is one molecule's trajectory. */
static lw_status warn_of_namesakes(lw_chem_data *data, const int64_t *fold_of, lw_error *err) {
    json_t *seen = json_object();
    bool failed = !seen;
    const char *split = NULL;
    for (int64_t i = 0; !failed && i < data->items.count; i++) {
        const char *name = lw_molecule_name(data->set, data->items.at[i]);
        const json_t *earlier = json_object_get(seen, name);
        int64_t fold = fold_of[data->items.at[i]];
        if (!earlier)
            failed = json_object_set_new_nocheck(seen, name, json_integer(fold)) != 0;
        else if (!split && json_integer_value(earlier) != fold)
            split = name;
    }
    if (split && json_object_size(seen) > 1)
        lw_chem_warn(data, lw_json_format("molecules of one name, such as '%s', lie in different "
                                          "folds; if they are conformers, that flatters the error, "
                                          "and --groups name keeps them together",
                                          split));
    json_decref(seen);
    return failed ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_make_folds(lw_chem_data *data, const char *given, lw_molecule_classes groups,
                        uint64_t seed, lw_molecule_classes *folds, lw_error *err) {
    char *end;
    int64_t wanted = strtoll(given, &end, 10);
    if (!*end) {
        LW_TRY(stratify(data, wanted, groups, seed, folds, err));
    } else {
        LW_TRY(lw_chem_classes(data, given, folds, err));
        LW_TRY(check_given(data, given, groups, *folds, err));
    }
    LW_TRY(lw_warn_of_duplicates(data, folds->of, err));
    if (groups.count == data->items.count)
        lw_chem_warn(data, lw_json_format("no two molecules share a group, so --groups keeps "
                                          "nothing together"));
    return groups.count ? LW_OK : warn_of_namesakes(data, folds->of, err);
}
