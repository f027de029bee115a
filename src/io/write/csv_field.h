/* Writing the fields of a CSV or TSV file. */
#ifndef LW_IO_WRITE_CSV_FIELD_H
#define LW_IO_WRITE_CSV_FIELD_H

#include "data/text/number.h"

/* Appends a user's text, quoted where needed. Text that a spreadsheet would run as a formula gets
 * an apostrophe in front; a plain number such as -1 does not. NULL is an empty field. */
void lw_csv_text(lw_text *line, const char *text);

/* Whether `text` starts with an apostrophe that lw_csv_text would have put there. */
bool lw_csv_is_guarded(const char *text);

#endif
