/* The numbers of classes are arbitrary, so neighbouring ones are no more alike than any others.
 * With a measurement they are: in how often they occur, and in the features of their rows. The
 * latter is the lack-of-fit test of regression: the sum of squares between the values splits into
 * what a smooth curve of the value explains, and the rest. */
#include "data/names/whole_numbers.h"

#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "data/cells.h"
#include "data/names/headings.h"

enum { SOME_CLASSES = 20, MOST_ROWS = 4000, MOST_COLUMNS = 128, TERMS = 3 };

/* Shares of the sum of squares that the curve explains. Between them nothing is concluded. */
static const double SMOOTH = 0.7, JAGGED = 0.45;

typedef struct {
    int64_t rows, classes, present;
    int64_t *sample, *of; /* the rows that are looked at, and their classes */
    double *counts, *basis[TERMS + 1];
    double smooth, rest; /* beyond chance, summed over the features that depend on the labels */
} lack_of_fit;

/* A constant, the value, its rank and the rank's square, orthonormal over the rows. */
static void make_basis(lack_of_fit *t, const double *values) {
    double below = 0;
    for (int64_t c = 0; c < t->classes; c++) {
        double rank = (below + t->counts[c] / 2) / (double)t->rows - 0.5;
        const double terms[] = {1, values[c] - values[0], rank, rank * rank};
        for (int k = 0; k <= TERMS; k++) t->basis[k][c] = terms[k];
        below += t->counts[c];
        t->present += t->counts[c] > 0;
    }
    for (int k = 0; k <= TERMS; k++) {
        for (int earlier = 0; earlier <= k; earlier++) {
            double product = 0;
            for (int64_t c = 0; c < t->classes; c++)
                product += t->counts[c] * t->basis[k][c] * t->basis[earlier][c];
            for (int64_t c = 0; earlier < k && c < t->classes; c++)
                t->basis[k][c] -= product * t->basis[earlier][c];
            for (int64_t c = 0; earlier == k && c < t->classes; c++)
                t->basis[k][c] *= product > 1e-12 ? 1 / sqrt(product) : 0;
        }
    }
}

/* `sums` has room for each class. */
static void add_feature(lack_of_fit *t, lw_matrix x, int64_t column, double *sums) {
    double mean = 0, total = 0, fourth = 0, between = 0, smooth = 0, uneven = 0;
    for (int64_t i = 0; i < t->rows; i++) mean += lw_matrix_get(x, i, column) / (double)t->rows;
    for (int64_t c = 0; c < t->classes; c++) sums[c] = 0;
    for (int64_t i = 0; i < t->rows; i++) {
        double centred = lw_matrix_get(x, i, column) - mean;
        sums[t->of[i]] += centred;
        total += centred * centred;
        fourth += pow(centred, 4);
    }
    if (!(total > 1e-20 * mean * mean) || !isfinite(total)) return;
    for (int64_t c = 0; c < t->classes; c++) {
        between += t->counts[c] > 0 ? sums[c] * sums[c] / t->counts[c] : 0;
        uneven += t->counts[c] > 0 ? 1 / t->counts[c] : 0;
    }
    for (int k = 1; k <= TERMS; k++) {
        double along = 0;
        for (int64_t c = 0; c < t->classes; c++) along += sums[c] * t->basis[k][c];
        smooth += along * along;
    }
    double among = (double)t->present - 1, within = (double)(t->rows - t->present),
           noise = (total - between) / within;
    /* A feature that is nearly always 0 seems to follow any labels whose rare values its few other
     * rows have. This is what its kurtosis adds to the variance of `between` under shuffling. */
    double n = (double)t->rows, excess = fmax(n * fourth / (total * total) - 3, 0) *
                                         fmax(uneven - pow((double)t->present, 2) / n, 0);
    bool depends = smooth > 10 * TERMS * noise ||
                   (between > among * noise * (1 + 6 * sqrt(2 / among + 2 / within)) &&
                    between > total / n * (among + 4 * sqrt(excess)));
    if (!depends) return;
    t->smooth += (smooth - TERMS * noise) / total;
    t->rest += (between - smooth - (among - TERMS) * noise) / total;
}

static lw_status add_layer(lack_of_fit *t, const lw_array *array, lw_error *err) {
    LW_LOCAL_POOL(pool);
    LW_LOCAL_ARRAY(part);
    LW_LOCAL_CELLS(cells);
    int64_t count = LW_MIN(array->columns, MOST_COLUMNS), columns[MOST_COLUMNS];
    for (int64_t j = 0; j < count; j++) columns[j] = j * array->columns / count;
    if (count == 0) return LW_OK;
    LW_TRY(lw_array_select(array, t->sample, t->rows, columns, count, &part, err));
    LW_TRY(lw_cells_open(&cells, part, err));
    lw_matrix x = lw_matrix_new(&pool, LW_FLOAT64, t->rows, count);
    double *sums = LW_NEW(&pool, double, t->classes);
    if (pool.failed) return lw_fail_memory(err);
    lw_cells_read(&cells, 0, 0, x);
    for (int64_t j = 0; j < count; j++) add_feature(t, x, j, sums);
    return LW_OK;
}

/* The share of the labels' effect on the first, middle and last layer that is smooth in their
 * value; NaN if they have none. */
static lw_status smooth_share(const lw_whole_numbers *labels, const lw_layers *layers,
                              double *share, lw_error *err) {
    LW_LOCAL_POOL(pool);
    lack_of_fit t = {LW_MIN(labels->rows, LW_MAX(MOST_ROWS, 4 * labels->count)), labels->count};
    t.sample = LW_NEW(&pool, int64_t, labels->rows);
    t.of = LW_NEW(&pool, int64_t, t.rows);
    t.counts = LW_NEW(&pool, double, t.classes);
    for (int k = 0; k <= TERMS; k++) t.basis[k] = LW_NEW(&pool, double, t.classes);
    if (pool.failed) return lw_fail_memory(err);
    lw_random random = lw_random_stream(0, "whole numbers", 0);
    lw_random_permutation(&random, t.sample, labels->rows);
    for (int64_t i = 0; i < t.rows; i++) t.counts[t.of[i] = labels->classes[t.sample[i]]]++;
    make_basis(&t, labels->values);
    for (int64_t k = 0, last = -1; k < 3 && t.present > 2 * (int64_t)TERMS; k++) {
        int64_t layer = k * (layers->count - 1) / 2;
        if (layer > last) LW_TRY(add_layer(&t, layers->items[last = layer].array, err));
    }
    *share = t.smooth + t.rest > 0 ? t.smooth / (t.smooth + fmax(t.rest, 0)) : NAN;
    return LW_OK;
}

typedef struct {
    bool balanced; /* as by design */
    bool flat;     /* as by chance */
    bool peaked;   /* the counts rise and fall smoothly */
} histogram;

static histogram histogram_of(const lw_whole_numbers *labels) {
    int64_t classes = labels->count, least = 0, most = 0;
    double mean = (double)labels->rows / (double)classes, spread = 0, lagged = 0;
    for (int64_t c = 0; c < classes; c++) {
        double excess = (double)labels->counts[c] - mean;
        if (labels->counts[c] < labels->counts[least]) least = c;
        if (labels->counts[c] > labels->counts[most]) most = c;
        spread += excess * excess;
        if (c > 0) lagged += excess * ((double)labels->counts[c - 1] - mean);
    }
    /* Pearson's chi-square, within four deviations. Classes that are numbered by their frequency
     * fall smoothly too, but from the first. */
    bool flat = spread / mean < (double)classes + 4 * sqrt(2.0 * (double)classes);
    return (histogram){labels->counts[most] - labels->counts[least] <= 1, flat,
                       !flat && most > 0 && lagged > spread / 2};
}

lw_status lw_whole_numbers_judge(const lw_whole_numbers *labels, const lw_layers *layers,
                                 lw_whole_verdict *verdict, lw_error *err) {
    int64_t count = labels->count;
    const double *values = labels->values;
    const char *heading = labels->heading;
    double range = values[count - 1] - values[0], share = NAN;
    lw_heading_kind kind = lw_heading_kind_of(heading);
    bool named = kind == LW_HEADING_CLASS || kind == LW_HEADING_ID || kind == LW_HEADING_MAYBE_ID,
         dense = range < 2.0 * (double)count, numbered = dense && fabs(values[0]) <= 1;
    if (count > LW_MAX(labels->rows / 2, 2)) {
        bool ids = count == labels->rows && range == (double)count - 1;
        *verdict =
            named || ids || count <= LW_FEW_WHOLE_NUMBERS ? LW_WHOLE_UNCLEAR : LW_WHOLE_MEASUREMENT;
        return LW_OK;
    }
    histogram shape = histogram_of(labels);
    bool few = count <= SOME_CLASSES,
         quantity = kind == LW_HEADING_QUANTITY && heading && heading[1];
    *verdict = LW_WHOLE_CLASSES;
    if (count <= LW_FEW_WHOLE_NUMBERS || named) return LW_OK;
    if (!quantity && numbered && (shape.balanced || (few && shape.flat))) return LW_OK;
    if (layers) LW_TRY(smooth_share(labels, layers, &share, err));
    /* Codes that seldom repeat are less likely classes than readings. */
    bool scarce = !numbered && !few && labels->rows < 5 * count;
    if (quantity || share > (scarce ? JAGGED : SMOOTH) || (shape.peaked && !(share < JAGGED)))
        *verdict = LW_WHOLE_MEASUREMENT;
    else if (!(share < JAGGED) && !numbered && !few)
        *verdict = LW_WHOLE_UNCLEAR;
    return LW_OK;
}
