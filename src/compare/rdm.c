#include "compare/rdm.h"

#include <math.h>

#include "base/error.h"

/* As a share of the largest entry. It allows for 16 bits, or three digits in a text file. */
static const double ROUNDING = 2e-3;
static const double MOST_NEGATIVE = 0.25; /* as a share of a condensed vector's values */

static double element(const lw_cells *cells, int64_t at) {
    return lw_cells_number(cells, at / cells->array->columns, at % cells->array->columns);
}

/* A condensed vector has only i < j. */
static double entry(const lw_cells *cells, const lw_rdm_form *form, int64_t index, int64_t i,
                    int64_t j) {
    int64_t at = form->condensed ? i * form->n - i * (i + 1) / 2 + j - i - 1 : i * form->n + j;
    return element(cells, index * form->between + at * form->within);
}

/* What holds of all the matrices seen so far. */
typedef struct {
    bool zero_diagonal, unit_diagonal, symmetric, no_upper, no_lower, varies;
} evidence;

static bool is_plausible(evidence e) {
    return (e.zero_diagonal || e.unit_diagonal) && (e.symmetric || e.no_upper || e.no_lower);
}

static void examine(const lw_cells *cells, const lw_rdm_form *form, int64_t index, evidence *e) {
    double largest = 0, asymmetry = 0, diagonal = 0, least_sum = INFINITY, most_sum = -INFINITY;
    for (int64_t i = 0; i < form->n; i++) {
        double own = entry(cells, form, index, i, i);
        diagonal = fmax(diagonal, fabs(own));
        e->unit_diagonal &= !(fabs(own - 1) > ROUNDING);
        for (int64_t j = 0; j < i; j++) {
            double below = entry(cells, form, index, i, j), above = entry(cells, form, index, j, i);
            e->symmetric &= !isfinite(below) == !isfinite(above);
            below = isfinite(below) ? below : 0, above = isfinite(above) ? above : 0;
            e->no_lower &= below == 0;
            e->no_upper &= above == 0;
            largest = fmax(largest, fmax(fabs(below), fabs(above)));
            asymmetry = fmax(asymmetry, fabs(below - above));
            least_sum = fmin(least_sum, below + above), most_sum = fmax(most_sum, below + above);
        }
    }
    e->zero_diagonal &= diagonal <= ROUNDING * largest;
    e->unit_diagonal &= largest <= 1 + ROUNDING;
    e->symmetric &= asymmetry <= ROUNDING * largest;
    e->varies |= most_sum > least_sum;
}

static bool fits_square(const lw_cells *cells, bool forced, lw_rdm_form *form) {
    evidence e = {true, true, true, true, true, false};
    for (int64_t k = 0; k < form->count && is_plausible(e); k++) examine(cells, form, k, &e);
    form->correlations = is_plausible(e) && !e.zero_diagonal;
    form->upper = !is_plausible(e) || e.symmetric || !e.no_upper;
    form->lower = !is_plausible(e) || e.symmetric || !e.no_lower;
    return forced || (is_plausible(e) && e.varies);
}

static bool is_whole(const lw_array *array) {
    return !array->row_map && !array->column_map;
}

lw_status lw_rdm_find_square(const lw_array *array, bool forced, lw_rdm_form *form, lw_error *err) {
    int64_t total = array->rows * array->columns, first = array->rows;
    const int64_t *end = array->shape + array->axes;
    lw_rdm_form shapes[2];
    int count = 0;
    *form = (lw_rdm_form){0};
    if (array->type == LW_TEXT || total == 0) return LW_OK;
    if (array->axes == 2 && array->columns == first)
        shapes[count++] = (lw_rdm_form){first, 1, 0, 1};
    if (array->axes > 2 && is_whole(array) && end[-1] == end[-2])
        shapes[count++] = (lw_rdm_form){end[-1], total / end[-1] / end[-1], end[-1] * end[-1], 1};
    if (array->axes > 2 && is_whole(array) && array->shape[1] == first)
        shapes[count++] = (lw_rdm_form){first, total / first / first, 1, total / first / first};
    LW_LOCAL_CELLS(cells);
    for (int i = 0; i < count && !form->n; i++) {
        if (shapes[i].n < LW_FEWEST_CONDITIONS) continue;
        if (!cells.data) LW_TRY(lw_cells_open(&cells, array, err));
        if (fits_square(&cells, forced && i == count - 1, &shapes[i])) *form = shapes[i];
    }
    return LW_OK;
}

int64_t lw_rdm_conditions(int64_t length) {
    int64_t n = llround(0.5 + sqrt(0.25 + 2 * (double)length));
    return n >= LW_FEWEST_CONDITIONS && n * (n - 1) / 2 == length ? n : 0;
}

lw_status lw_rdm_find_condensed(const lw_array *array, int64_t n, bool forced, lw_rdm_form *form,
                                lw_error *err) {
    int64_t pairs = n * (n - 1) / 2, total = array->rows * array->columns, negative = 0;
    int64_t last =
        array->axes > 2 && is_whole(array) ? array->shape[array->axes - 1] : array->columns;
    *form = (lw_rdm_form){0};
    if (array->type == LW_TEXT || total == 0 || n < LW_FEWEST_CONDITIONS) return LW_OK;
    if (last != pairs && array->rows != pairs) return LW_OK;
    LW_LOCAL_CELLS(cells);
    if (!forced) LW_TRY(lw_cells_open(&cells, array, err));
    for (int64_t i = 0; !forced && i < total; i++) negative += element(&cells, i) < 0;
    if ((double)negative > MOST_NEGATIVE * (double)total) return LW_OK;
    *form = (lw_rdm_form){n,
                          total / pairs,
                          last == pairs ? pairs : 1,
                          last == pairs ? 1 : total / pairs,
                          .condensed = true,
                          .upper = true};
    return LW_OK;
}

static double dissimilarity(const lw_cells *cells, const lw_rdm_form *form, int64_t index,
                            const int64_t *order, int64_t i, int64_t j) {
    if (order) i = order[i], j = order[j];
    int64_t low = LW_MIN(i, j), high = LW_MAX(i, j);
    double above = form->upper ? entry(cells, form, index, low, high) : NAN;
    double below = form->lower ? entry(cells, form, index, high, low) : NAN;
    double value = !form->lower ? above : !form->upper ? below : above / 2 + below / 2;
    return form->correlations ? 1 - value : value;
}

lw_status lw_rdm_expand(const lw_cells *cells, lw_rdm_form form, int64_t index,
                        const int64_t *order, lw_array **square, lw_error *err) {
    int64_t n = form.n;
    LW_LOCAL_POOL(pool);
    bool *present = LW_NEW(&pool, bool, n);
    if (!present) return lw_fail_memory(err);
    double largest = 0;
    for (int64_t i = 1; i < n; i++)
        for (int64_t j = 0; j < i; j++) {
            double value = dissimilarity(cells, &form, index, order, i, j);
            if (!isfinite(value)) continue;
            largest = fmax(largest, fabs(value));
            present[i] = present[j] = true;
        }
    void *data;
    LW_TRY(lw_array_create(LW_FLOAT32, 2, (int64_t[]){n, n}, square, &data, err));
    float *values = data;
    for (int64_t i = 0; i < n; i++) {
        if (!present[i]) values[i * n + i] = NAN;
        for (int64_t j = 0; j < i; j++)
            if (present[i] && present[j])
                values[i * n + j] = (float)(dissimilarity(cells, &form, index, order, i, j) /
                                            (largest > 0 ? largest : 1));
    }
    return LW_OK;
}
