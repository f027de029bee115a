/* Binarisation (the thesis's equation 5.3): x becomes tanh(x / step - k) for whole numbers k.
 * Of the endless levels k, only those within the range of each feature are kept. */
#ifndef LW_CHEM_DESCRIPTORS_THERMOMETER_H
#define LW_CHEM_DESCRIPTORS_THERMOMETER_H

#include "data/matrix.h"

typedef struct {
    double step;      /* 0: the values pass as they are, and there are no levels */
    lw_matrix levels; /* float64; row 0 has each feature's first level, and row 1 their number */
    int64_t length;   /* of the code */
} lw_thermometer;

/* Fits to the rows of `values` (float64). A constant feature gets no levels. With a `margin` of
 * levels on either side, the code can be read back. The levels go into `pool`. Fails where the
 * code would be empty, or too long. */
lw_status lw_thermometer_fit(lw_matrix values, double step, int margin, lw_pool *pool,
                             lw_thermometer *code, lw_error *err);

/* Sets `length`; false if the levels, which may come from a file, are not sound. */
bool lw_thermometer_measure(lw_thermometer *code);

/* Writes `length` values for one row; and as many for each row of a float64 matrix, on all threads.
 */
void lw_thermometer_encode(const lw_thermometer *code, const double *values, float *out);
void lw_thermometer_encode_rows(const lw_thermometer *code, lw_matrix values, float *out);

/* Reads one row back. */
void lw_thermometer_decode(const lw_thermometer *code, const double *coded, double *values);

#endif
