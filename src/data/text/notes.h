/* Sentences for the user on what was read, dropped or assumed. */
#ifndef LW_DATA_TEXT_NOTES_H
#define LW_DATA_TEXT_NOTES_H

#include "base/text.h"

/* Start from {0}, and free(text.data). Adding reports no failure: `text.failed` records it, and
 * lw_result_notes passes that on to the result. */
typedef struct {
    lw_text text; /* the sentences in order, each closed by a zero */
} lw_notes;

void lw_note(lw_notes *notes, const char *format, ...) LW_PRINTF(2, 3);
void lw_notes_extend(lw_notes *notes, lw_notes more);

/* The sentence after `note`, or with NULL the first. NULL after the last. */
const char *lw_notes_next(lw_notes notes, const char *note);

#endif
