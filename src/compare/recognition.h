/* Which of a comparison's arrays are dissimilarity matrices. A shape alone often cannot tell, so
 * they are judged together: all must come to the same number of conditions. */
#ifndef LW_COMPARE_RECOGNITION_H
#define LW_COMPARE_RECOGNITION_H

#include "compare/rdm.h"
#include "data/layers.h"

typedef struct {
    lw_rdm_form form; /* n is 0 for features */
    bool skipped;     /* it only describes the matrices of its file: their colours or numbers */
} lw_reading;

/* Writes a reading for each layer. `patterns` is the option "rdms", or NULL; `grouped_rows` is the
 * number of rows that --groups averages, or 0. A doubt goes into the layers' notes. */
lw_status lw_recognise_rdms(lw_layers *layers, const char *patterns, int64_t grouped_rows,
                            lw_reading *readings, lw_error *err);

#endif
