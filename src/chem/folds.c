#include "chem/folds.h"

#include <inttypes.h>
#include <stdlib.h>

#include "data/folds.h"

static lw_status stratify(lw_chem_data *data, int64_t wanted, const lw_related_molecules *related,
                          uint64_t seed, lw_classes *folds, lw_error *err) {
    bool given = related->kind == LW_HOLD_GIVEN;
    int64_t count = given ? related->groups.count : data->set->count;
    if (wanted < 2) return lw_fail(err, LW_ERR_ARGUMENT, "--folds must be at least 2");
    if (wanted > count)
        return lw_fail(err, LW_ERR_DATA,
                       "%" PRId64 " %s are too few for %" PRId64 " folds; lower --folds", count,
                       given ? "groups" : "molecules", wanted);
    if (wanted > related->groups.count) {
        wanted = related->groups.count;
        lw_result_note(data->result, "what is held out together makes only %" PRId64 " folds",
                       wanted);
    }
    lw_strata strata = {.targets = data->targets};
    *folds = (lw_classes){wanted, LW_NEW(&data->pool, const char *, wanted),
                          lw_folds_split(&related->groups, strata, wanted, seed, &data->pool).of};
    for (int64_t fold = 0; !data->pool.failed && fold < wanted; fold++)
        folds->names[fold] = lw_pool_format(&data->pool, "%" PRId64, fold);
    return data->pool.failed ? lw_fail_memory(err) : LW_OK;
}

/* Returns how many groups lie in several folds, and gives two molecules of the first. */
static int64_t count_split(const lw_partition *groups, const int64_t *fold_of, int64_t example[2]) {
    int64_t count = 0;
    for (int64_t group = 0; group < groups->count; group++) {
        const int64_t *members = lw_group_members(groups, group);
        for (int64_t i = 1; i < lw_group_size(groups, group); i++) {
            if (fold_of[members[i]] == fold_of[members[0]]) continue;
            if (!count++) {
                example[0] = members[0];
                example[1] = members[i];
            }
            break;
        }
    }
    return count;
}

static void warn_of_leaks(lw_chem_data *data, const lw_related_molecules *related,
                          const int64_t *fold_of) {
    int64_t pair[2];
    if (related->kind == LW_HOLD_GIVEN && count_split(&related->groups, fold_of, pair))
        lw_note(&data->warnings,
                "the given folds split groups, such as that of '%s'; give --folds a number to keep "
                "them whole",
                lw_molecule_name(data->set, pair[0]));
    int64_t count =
        related->kind == LW_HOLD_STRETCHES ? 0 : count_split(&related->compounds, fold_of, pair);
    if (count)
        lw_note(&data->warnings,
                "%" PRId64
                " compounds have repeats, conformers or stereoisomers in different folds, such "
                "as '%s' and '%s', which flatters the error on new compounds; without --folds KEY "
                "and --groups they stay together",
                count, lw_molecule_name(data->set, pair[0]), lw_molecule_name(data->set, pair[1]));
}

lw_status lw_make_folds(lw_chem_data *data, const char *given, const lw_related_molecules *related,
                        uint64_t seed, lw_classes *folds, lw_error *err) {
    char *end;
    int64_t wanted = strtoll(given, &end, 10);
    LW_TRY(*end ? lw_chem_classes(data, given, folds, err)
                : stratify(data, wanted, related, seed, folds, err));
    if (folds->count < 2)
        return lw_fail(err, LW_ERR_DATA, "all molecules have the same '%s', so it makes no folds",
                       given);
    warn_of_leaks(data, related, folds->of);
    lw_record_related(related, data->result);
    if (*end) {
        lw_result_set(data->result, "held_out", json_string("folds"));
        lw_result_set(data->result, "held_out_count", json_integer(folds->count));
    }
    return LW_OK;
}
