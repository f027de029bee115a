#include "chem/descriptors/coulomb.h"

#include <math.h>
#include <string.h>

#include "base/sort.h"

/* Values this close are equal. It absorbs rotating a symmetric molecule and writing it again with
 * eight decimals, which would otherwise decide the order of its equivalent atoms. */
#define TIE 1e-7

/* The entries of a Coulomb matrix: Z^2.4 / 2 on the diagonal, and Z Z' / distance off it. */
static double self_energy(int element) {
    return 0.5 * pow(element, 2.4);
}

static double repulsion(const lw_atom *a, const lw_atom *b) {
    return a->element * b->element * LW_BOHR / lw_atom_distance(a, b);
}

static int compare(double a, double b) {
    return fabs(a - b) <= TIE * (a + b) ? 0 : a > b ? 1 : -1;
}

/* Which of two rows of equal norm goes first: the one closer to the atoms that are placed, and
 * failing that the one with the larger entries. Rows that still tie are images under a symmetry. */
static int compare_rows(lw_coulomb c, int a, int b, const int *order, int placed) {
    const double *first = c.entries + a * c.count, *second = c.entries + b * c.count;
    int verdict = 0;
    for (int i = 0; i < placed && !verdict; i++)
        verdict = compare(first[order[i]], second[order[i]]);
    if (verdict) return verdict;
    double x[LW_MOST_ATOMS], y[LW_MOST_ATOMS];
    lw_sort_descending(memcpy(x, first, c.count * sizeof *x), c.count);
    lw_sort_descending(memcpy(y, second, c.count * sizeof *y), c.count);
    for (int i = 0; i < c.count && !verdict; i++) verdict = compare(x[i], y[i]);
    return verdict;
}

/* Stable, and quick on keys that are nearly in order. */
static void order_by(const double *keys, int count, int *order) {
    for (int i = 0; i < count; i++) {
        int at = i;
        for (; at > 0 && keys[order[at - 1]] < keys[i]; at--) order[at] = order[at - 1];
        order[at] = i;
    }
}

static void break_ties(lw_coulomb c, int *order) {
    for (int start = 0, end; start < c.count; start = end) {
        for (end = start + 1; end < c.count; end++)
            if (compare(c.norms[order[end - 1]], c.norms[order[end]])) break;
        for (int place = start; place < end; place++) {
            for (int rival = place + 1; rival < end; rival++) {
                int held = order[place];
                if (compare_rows(c, order[rival], held, order, place) <= 0) continue;
                order[place] = order[rival];
                order[rival] = held;
            }
        }
    }
}

static lw_coulomb matrix_in(double *room, int count) {
    return (lw_coulomb){count, room, room + count * count};
}

lw_coulomb lw_coulomb_sorted(lw_molecule molecule, double *room) {
    int n = molecule.count, order[LW_MOST_ATOMS];
    lw_coulomb sorted = matrix_in(room, n), given = matrix_in(room + lw_coulomb_room(n) / 2, n);
    for (int i = 0; i < n; i++) {
        given.entries[i * n + i] = self_energy(molecule.atoms[i].element);
        for (int j = 0; j < i; j++)
            given.entries[i * n + j] = given.entries[j * n + i] =
                repulsion(&molecule.atoms[i], &molecule.atoms[j]);
    }
    for (int i = 0; i < n; i++) {
        double squares = 0;
        for (int j = 0; j < n; j++) squares += given.entries[i * n + j] * given.entries[i * n + j];
        given.norms[i] = sqrt(squares);
    }
    order_by(given.norms, n, order);
    break_ties(given, order);
    for (int i = 0; i < n; i++) {
        sorted.norms[i] = given.norms[order[i]];
        for (int j = 0; j < n; j++)
            sorted.entries[i * n + j] = given.entries[order[i] * n + order[j]];
    }
    return sorted;
}

void lw_coulomb_triangle(lw_coulomb matrix, double noise, lw_random *random, int64_t atoms,
                         double *out) {
    int n = matrix.count, order[LW_MOST_ATOMS];
    double keys[LW_MOST_ATOMS];
    keys[0] = 0; /* GCC cannot tell that there is an atom */
    for (int i = 0; i < n; i++)
        keys[i] = noise > 0 ? matrix.norms[i] + noise * lw_random_normal(random) : 0;
    order_by(keys, n, order);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) *out++ = matrix.entries[order[i] * n + order[j]];
    memset(out, 0, (atoms * (atoms + 1) - n * (n + 1)) / 2 * sizeof *out);
}

static void fill_bag(lw_molecule m, int first, int second, double *bag) {
    size_t count = 0;
    for (int i = 0; i < m.count; i++) {
        if (m.atoms[i].element != first) continue;
        for (int j = first == second ? i + 1 : 0; j < m.count; j++)
            if (m.atoms[j].element == second) bag[count++] = repulsion(&m.atoms[i], &m.atoms[j]);
    }
    lw_sort_descending(bag, count);
}

void lw_bag_of_bonds(lw_molecule molecule, const int most[LW_ELEMENTS], double *out) {
    int counts[LW_ELEMENTS];
    lw_molecule_formula(molecule, counts);
    for (int element = 1; element < LW_ELEMENTS; element++)
        for (int i = 0; i < most[element]; i++)
            *out++ = i < counts[element] ? self_energy(element) : 0;
    for (int first = 1; first < LW_ELEMENTS; first++) {
        for (int second = 1; most[first] && second <= first; second++) {
            int64_t size = second < first ? (int64_t)most[first] * most[second]
                                          : (int64_t)most[first] * (most[first] - 1) / 2;
            if (size == 0) continue;
            fill_bag(molecule, first, second, memset(out, 0, size * sizeof *out));
            out += size;
        }
    }
}
