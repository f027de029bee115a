/* Stored models hold geometries, not descriptors: changing a constant here changes their format. */
#include "chem/descriptors/many_body.h"

#include <math.h>

enum { SIZES = 8, ANGLES = LW_THREE_BODY / SIZES };

/* In ångström. Bins are even in the logarithm of the distance, so they are finest at bond lengths.
 */
#define PAIR_FIRST 0.8
#define TRIPLE_FIRST 1.0

/* The pairs' bins end at their cutoff, which is the larger. Spreads are in bins. */
struct lw_many_body_shape {
    double pair_cutoff, pair_spread;
    double triple_cutoff, triple_last, triple_spread;
    double decay;                 /* a neighbour's weight falls with this power of its distance */
    double hydrogen;              /* and has this factor if it is a hydrogen */
    double angle_weights[ANGLES]; /* of the cosines of 0, 1 and 2 times the angle */
};

const lw_many_body_shape lw_many_body_current = {7, 0.7, 6.5, 5, 1, 1.5, 0.8, {0.5, 1, 1}};
const lw_many_body_shape lw_many_body_format_1 = {5.5, 1, 3.8, 3, 0.7, 2, 1, {2, 2, 2}};

typedef struct {
    double direction[3], distance, weight;
    int place;
} neighbour;

lw_species lw_species_of(const int counts[LW_ELEMENTS]) {
    lw_species species = {0};
    for (int element = 0; element < LW_ELEMENTS; element++) {
        species.places[element] = (int8_t)(counts[element] ? species.count : -1);
        if (counts[element]) species.elements[species.count++] = (uint8_t)element;
    }
    return species;
}

/* Falls from 1 to 0, and arrives level. */
static double fade(double distance, double cutoff) {
    return 0.5 + 0.5 * cos(M_PI * distance / cutoff);
}

/* bins[k] = exp(-(position - k)^2 / (2 spread^2)); each follows from the last by two products. */
static void gaussian_bins(double position, double spread, int count, double *bins) {
    double sharpness = 1 / (spread * spread), change = exp(-sharpness);
    double value = exp(-0.5 * sharpness * position * position);
    double ratio = exp(sharpness * (position - 0.5));
    for (int k = 0; k < count; k++) {
        bins[k] = value;
        value *= ratio;
        ratio *= change;
    }
}

static double bin_position(double distance, double first, double last, int count) {
    return log(distance / first) / log(last / first) * (count - 1);
}

static void add_pair(const lw_many_body_shape *shape, double distance, double weight,
                     double *part) {
    double bins[LW_TWO_BODY];
    gaussian_bins(bin_position(distance, PAIR_FIRST, shape->pair_cutoff, LW_TWO_BODY),
                  shape->pair_spread, LW_TWO_BODY, bins);
    for (int k = 0; k < LW_TWO_BODY; k++) part[k] += weight * bins[k];
}

/* The mean of the two legs in bins, times the cosines of 0, 1 and 2 times the angle between. */
static void add_triple(const lw_many_body_shape *shape, const neighbour *a, const neighbour *b,
                       double *out) {
    double bins[SIZES], cosine = 0, weight = a->weight * b->weight;
    for (int axis = 0; axis < 3; axis++) cosine += a->direction[axis] * b->direction[axis];
    double angles[ANGLES] = {1, cosine, 2 * cosine * cosine - 1};
    gaussian_bins(
        bin_position((a->distance + b->distance) / 2, TRIPLE_FIRST, shape->triple_last, SIZES),
        shape->triple_spread, SIZES, bins);
    double *part =
        out + lw_three_body_start(LW_MAX(a->place, b->place), LW_MIN(a->place, b->place));
    for (int m = 0; m < ANGLES; m++)
        for (int k = 0; k < SIZES; k++)
            part[m * SIZES + k] += weight * shape->angle_weights[m] * angles[m] * bins[k];
}

void lw_many_body_add(const lw_many_body_shape *shape, lw_molecule molecule, int centre,
                      const lw_species *species, double *out) {
    neighbour near[LW_MOST_ATOMS];
    int count = 0;
    const lw_atom *middle = &molecule.atoms[centre];
    for (const lw_atom *other = molecule.atoms; other < molecule.atoms + molecule.count; other++) {
        double distance = lw_atom_distance(middle, other);
        if (other == middle || distance >= shape->pair_cutoff) continue;
        neighbour found = {.distance = distance, .place = species->places[other->element]};
        double weight = (other->element == 1 ? shape->hydrogen : 1) * pow(distance, -shape->decay);
        add_pair(shape, distance, weight * fade(distance, shape->pair_cutoff),
                 out + lw_two_body_start(found.place));
        if (distance >= shape->triple_cutoff) continue;
        found.weight = weight * fade(distance, shape->triple_cutoff);
        for (int axis = 0; axis < 3; axis++)
            found.direction[axis] = (other->at[axis] - middle->at[axis]) / distance;
        for (int i = 0; i < count; i++) add_triple(shape, &near[i], &found, out);
        near[count++] = found;
    }
}
