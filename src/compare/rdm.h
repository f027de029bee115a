/* Representational dissimilarity matrices (RDMs), in the forms in which people store them. */
#ifndef LW_COMPARE_RDM_H
#define LW_COMPARE_RDM_H

#include "data/cells.h"

enum { LW_FEWEST_CONDITIONS = 4 };

/* Where an array keeps `count` matrices of n conditions. An n of 0 says that it keeps none. */
typedef struct {
    int64_t n, count;
    int64_t between, within; /* the steps, in elements, from matrix to matrix and entry to entry */
    bool condensed;          /* only the pairs i < j, row by row, as pdist lists them */
    bool correlations;       /* the diagonal is 1, and the dissimilarity is 1 - r */
    bool upper, lower;       /* the triangles that are filled */
} lw_rdm_form;

/* Square matrices in the array's last two axes or its first two. Unless `forced`, they must be
 * symmetric to rounding or fill one triangle, and have a diagonal of 0, NaN or 1. */
lw_status lw_rdm_find_square(const lw_array *array, bool forced, lw_rdm_form *form, lw_error *err);

/* The n for which `length` is n (n - 1) / 2, or 0. */
int64_t lw_rdm_conditions(int64_t length);

/* Condensed vectors of n conditions along the array's last axis or its first. Unless `forced`, at
 * most a few of the values may be negative, as cross-validated distances are. */
lw_status lw_rdm_find_condensed(const lw_array *array, int64_t n, bool forced, lw_rdm_form *form,
                                lw_error *err);

/* Matrix `index` as a new n by n array whose lower triangle is filled, scaled to at most 1. Its
 * condition i is the stored one at order[i], or at i if `order` is NULL. A condition without any
 * value is NaN in its own row alone, so that dropping that row leaves the rest whole. */
lw_status lw_rdm_expand(const lw_cells *cells, lw_rdm_form form, int64_t index,
                        const int64_t *order, lw_array **square, lw_error *err);

#endif
