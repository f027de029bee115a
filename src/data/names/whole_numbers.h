/* Telling whether labels in whole numbers are numbered classes or a measurement. */
#ifndef LW_DATA_NAMES_WHOLE_NUMBERS_H
#define LW_DATA_NAMES_WHOLE_NUMBERS_H

#include "data/layers.h"

/* Up to this many different numbers are always classes. */
enum { LW_FEW_WHOLE_NUMBERS = 10 };

typedef struct {
    int64_t rows, count;    /* the labels, and the different numbers among them */
    const double *values;   /* those numbers, ascending */
    const int64_t *counts;  /* the rows of each */
    const int64_t *classes; /* for each row, which of them it has */
    const char *heading;    /* may be NULL */
} lw_whole_numbers;

typedef enum { LW_WHOLE_CLASSES, LW_WHOLE_MEASUREMENT, LW_WHOLE_UNCLEAR } lw_whole_verdict;

/* `layers` have the same rows as the labels, and may be NULL. */
lw_status lw_whole_numbers_judge(const lw_whole_numbers *labels, const lw_layers *layers,
                                 lw_whole_verdict *verdict, lw_error *err);

#endif
