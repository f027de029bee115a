#include "chem/folds.h"

#include <inttypes.h>
#include <stdlib.h>

#include "chem/duplicates.h"
#include "data/folds.h"
#include "data/names/index.h"

static lw_status stratify(lw_chem_data *data, int64_t wanted, lw_classes groups, uint64_t seed,
                          lw_classes *folds, lw_error *err) {
    int64_t count = groups.count ? groups.count : data->set->count;
    if (wanted < 2) return lw_fail(err, LW_ERR_ARGUMENT, "--folds must be at least 2");
    if (wanted > count)
        return lw_fail(err, LW_ERR_DATA,
                       "%" PRId64 " %s are too few for %" PRId64 " folds; lower --folds", count,
                       groups.count ? "groups" : "molecules", wanted);
    lw_partition units = lw_partition_by_id(groups.of, NULL, data->set->count, &data->pool);
    lw_strata strata = {.targets = data->targets};
    *folds = (lw_classes){wanted, LW_NEW(&data->pool, const char *, wanted),
                          lw_folds_split(&units, strata, wanted, seed, &data->pool).of};
    for (int64_t fold = 0; !data->pool.failed && fold < wanted; fold++)
        folds->names[fold] = lw_pool_format(&data->pool, "%" PRId64, fold);
    return data->pool.failed ? lw_fail_memory(err) : LW_OK;
}

static lw_status check_given(lw_chem_data *data, const char *key, lw_classes groups,
                             lw_classes folds, lw_error *err) {
    if (folds.count < 2)
        return lw_fail(err, LW_ERR_DATA, "all molecules have the same '%s', so it makes no folds",
                       key);
    int64_t *seen_in = LW_NEW(&data->pool, int64_t, groups.count); /* a fold, counted from 1 */
    if (!seen_in) return lw_fail_memory(err);
    for (int64_t i = 0; groups.count && i < data->set->count; i++) {
        int64_t group = groups.of[i], fold = folds.of[i];
        if (seen_in[group] && seen_in[group] != fold + 1) {
            lw_note(&data->warnings,
                    "the folds of '%s' split groups, such as '%s'; give "
                    "--folds a number to keep them whole",
                    key, groups.names[group]);
            break;
        }
        seen_in[group] = fold + 1;
    }
    return LW_OK;
}

/* Where all have one name, it is a program's remark or the set is one molecule's trajectory. */
static lw_status warn_of_namesakes(lw_chem_data *data, const int64_t *fold_of, lw_error *err) {
    lw_name_index seen = {0};
    const char *split = NULL;
    for (int64_t i = 0; i < data->set->count; i++) {
        const char *name = lw_molecule_name(data->set, i);
        int64_t first = lw_name_index_find(&seen, lw_span_of(name)).first;
        if (first < 0) lw_name_index_add(&seen, lw_span_of(name), i);
        if (first >= 0 && !split && fold_of[first] != fold_of[i]) split = name;
    }
    if (split && seen.count > 1)
        lw_note(&data->warnings,
                "molecules of one name, such as '%s', lie in different "
                "folds; if they are conformers, that flatters the error, "
                "and --groups name keeps them together",
                split);
    free(seen.slots);
    return seen.failed ? lw_fail_memory(err) : LW_OK;
}

lw_status lw_make_folds(lw_chem_data *data, const char *given, lw_classes groups, uint64_t seed,
                        lw_classes *folds, lw_error *err) {
    char *end;
    int64_t wanted = strtoll(given, &end, 10);
    if (!*end) {
        LW_TRY(stratify(data, wanted, groups, seed, folds, err));
    } else {
        LW_TRY(lw_chem_classes(data, given, folds, err));
        LW_TRY(check_given(data, given, groups, *folds, err));
    }
    lw_duplicates duplicates;
    LW_TRY(lw_duplicates_across(data->set, folds->of, &duplicates, err));
    if (duplicates.count)
        lw_note(&data->warnings,
                "duplicates across folds flatter the error: %" PRId64
                " found, such as '%s' and '%s'; remove them, or keep "
                "them together with --groups",
                duplicates.count, lw_molecule_name(data->set, duplicates.example[0]),
                lw_molecule_name(data->set, duplicates.example[1]));
    if (groups.count == data->set->count)
        lw_note(&data->warnings, "no two molecules share a group, so --groups keeps "
                                 "nothing together");
    return groups.count ? LW_OK : warn_of_namesakes(data, folds->of, err);
}
