/* Figure A.2: two families of isomers within QM7, and the sizes of the largest families. */
#include <inttypes.h>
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

static lw_status draw_families(lw_lab *lab, const lw_molecules *set, lw_error *err) {
    enum { BASE = MOST_OF_AN_ELEMENT, FAMILIES = BASE * BASE * BASE * BASE };
    family *families = LW_NEW(&lab->pool, family, FAMILIES);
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
        names[i] = family_name(families[i].member, &lab->pool);
        sizes[i] = (double)families[i].size;
    }
    lw_figure figure = {"The largest families",
                        .x = {"heavy atoms", .names = names, .count = SHOWN}, .y = {"molecules"}};
    lw_figure_add(&figure, (lw_series){NULL, LW_BARS, SHOWN, .y = sizes});
    lw_lab_figure(lab, &figure);
    return LW_OK;
}

static lw_status draw(lw_lab *lab, lw_molecules *all, lw_error *err) {
    const lw_molecules *set;
    lw_matrix rows, plane;
    LW_TRY(lw_lab_some_molecules(lab, all, 2000, 200, &set, err));
    LW_TRY(lw_lab_coulomb(lab, set, 0, 1, &rows, err));
    LW_TRY(lw_lab_plane(lab, LW_MANHATTAN, rows, &plane, err));
    int *classes = LW_NEW(&lab->pool, int, set->count);
    if (!classes) return lw_fail_memory(err);
    for (int64_t i = 0; i < set->count; i++)
        classes[i] = lw_is_c5no(lw_molecule_at(set, i), -1) + lw_is_c5no(lw_molecule_at(set, i), 9);
    lw_lab_scatter(lab, (lw_figure){"QM7 under the Manhattan distance"}, plane, classes, 3,
                   (const char *[]){"others", "C5NO", "C5NOH9"});

    int64_t wide = 0, narrow = 0;
    for (int64_t i = 0; i < all->count; i++) {
        wide += lw_is_c5no(lw_molecule_at(all, i), -1);
        narrow += lw_is_c5no(lw_molecule_at(all, i), 9);
    }
    lw_lab_number(lab, (double)wide, "c5no");
    lw_lab_number(lab, (double)narrow, "c5noh9");
    lw_lab_claim(lab, wide == 1020 && narrow == 319, "QM7 has 1020 molecules C5NO and 319 C5NOH9",
                 "%" PRId64 " and %" PRId64, wide, narrow);
    return draw_families(lab, all, err);
}

static lw_status run(lw_lab *lab, lw_error *err) {
    return lw_lab_with_molecules(lab, LW_QM7, draw, err);
}

const lw_experiment lw_experiment_isomers = {"A.2", "Families of isomers in QM7", "qm7", run};
