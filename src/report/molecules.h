/* What the results of the jobs on molecules show alike. */
#ifndef LW_REPORT_MOLECULES_H
#define LW_REPORT_MOLECULES_H

#include "report/text.h"

/* How many decimals show three digits of an error. */
int lw_error_decimals(double error);

/* "1 molecule" */
void lw_molecule_count_text(const lw_result *result, lw_text *out);

/* "7165 molecules; gaussian on many-body, with a baseline for each element" */
void lw_molecule_model_text(const lw_result *result, lw_text *out);

/* The error of each of the result's "targets". */
lw_table lw_molecule_error_table(const lw_result *result);

/* Where the output went, and the warnings. */
void lw_molecule_closing_text(const lw_result *result, lw_text *out);

#endif
