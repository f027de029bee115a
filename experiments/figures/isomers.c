/* Figure A.2: two families of isomers within QM7, and the sizes of the largest families. */

#include <stdlib.h>

#include "experiments/chemistry.h"

enum { SHOWN = 12, MOST_OF_AN_ELEMENT = 8 };

/* Molecules with the same heavy atoms. */
typedef struct {
    int64_t size;
    lw_molecule member;
} family;

static const int heavy[] = {6, 7, 8, 16};

static int largest_first(const void *first, const void *second) {
    const family *a = first, *b = second;
    if (a->size != b->size) return a->size > b->size ? -1 : 1;
    return (a->member.atoms > b->member.atoms) - (a->member.atoms < b->member.atoms);
}

static const char *family_name(lw_molecule member, lw_pool *pool) {
    int counts[LW_ELEMENTS];
    const char *name = "";
    lw_molecule_formula(member, counts);
    for (int i = 0; name && i < LW_COUNT(heavy); i++)
        if (counts[heavy[i]])
            name =
                lw_pool_format(pool, "%s%s%d", name, lw_element_symbol(heavy[i]), counts[heavy[i]]);
    return name ? name : "";
}

static lw_status draw_families(lw_replicate *rep, const lw_molecules *set, lw_error *err) {
    enum { BASE = MOST_OF_AN_ELEMENT, FAMILIES = BASE * BASE * BASE * BASE };
    family *families = LW_NEW(&rep->pool, family, FAMILIES);
    if (!families) return lw_fail_memory(err);
    for (int64_t i = 0; i < set->count; i++) {
        int counts[LW_ELEMENTS], at = 0;
        lw_molecule_formula(lw_molecule_at(set, i), counts);
        for (int k = 0; k < LW_COUNT(heavy); k++)
            at = at * BASE + LW_MIN(counts[heavy[k]], BASE - 1);
        families[at] = (family){families[at].size + 1, lw_molecule_at(set, i)};
    }
    qsort(families, FAMILIES, sizeof *families, largest_first);
    const char *names[SHOWN];
    double sizes[SHOWN];
    for (int i = 0; i < SHOWN; i++) {
        names[i] = family_name(families[i].member, &rep->pool);
        sizes[i] = (double)families[i].size;
    }
    lw_figure figure = {"The largest families",
                        .x = {"heavy atoms", .names = names, .count = SHOWN}, .y = {"molecules"}};
    lw_figure_add(&figure, (lw_series){NULL, LW_BARS, SHOWN, .y = sizes});
    lw_rep_figure(rep, &figure);
    return LW_OK;
}

static const lw_claim claims[] = {
    {"The size of the family C5NO", "molecules C5NO", 1020, 1020, "1020"},
    {"The size of the family C5NOH9", "molecules C5NOH9", 319, 319, "319"},
    {0},
};

static lw_status draw_plane(lw_replicate *rep, const lw_molecules *all, lw_error *err) {
    const lw_molecules *set;
    lw_matrix rows, plane;
    LW_TRY(lw_rep_some_molecules(rep, all, 2000, 200, &set, err));
    LW_TRY(lw_rep_coulomb(rep, set, 0, 1, &rows, err));
    LW_TRY(lw_rep_plane(rep, LW_MANHATTAN, rows, &plane, err));
    int *classes = LW_NEW(&rep->pool, int, set->count);
    if (!classes) return lw_fail_memory(err);
    for (int64_t i = 0; i < set->count; i++)
        classes[i] = lw_is_c5no(lw_molecule_at(set, i), -1) + lw_is_c5no(lw_molecule_at(set, i), 9);
    lw_rep_scatter(rep, (lw_figure){"QM7 under the Manhattan distance"}, plane, classes, 3,
                   (const char *[]){"others", "C5NO", "C5NOH9"});

    return LW_OK;
}

static lw_status run(lw_replicate *rep, lw_error *err) {
    lw_molecules *all;
    double wide = 0, narrow = 0;
    LW_TRY(lw_data_qm7(rep->data, &all, err));
    for (int64_t i = 0; i < all->count; i += rep->control ? 2 : 1) {
        wide += lw_is_c5no(lw_molecule_at(all, i), -1);
        narrow += lw_is_c5no(lw_molecule_at(all, i), 9);
    }
    lw_rep_claim(rep, 0, wide);
    lw_rep_claim(rep, 1, narrow);
    if (!rep->shown) return LW_OK;
    LW_TRY(draw_plane(rep, all, err));
    return draw_families(rep, all, err);
}

const lw_experiment lw_experiment_isomers = {"A.2",
                                             "Families of isomers in QM7",
                                             "qm7",
                                             run,
                                             claims,
                                             LW_SWITCHED_OFF,
                                             "Every other molecule is left out.",
                                             .size = LW_EXACT_SIZE};
