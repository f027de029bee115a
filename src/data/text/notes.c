#include "data/text/notes.h"

#include <string.h>

void lw_note(lw_notes *notes, const char *format, ...) {
    LW_TEXT_FROM_ARGUMENTS(&notes->text, format);
    lw_text_append(&notes->text, "", 1);
}

void lw_notes_extend(lw_notes *notes, lw_notes more) {
    if (more.text.length) lw_text_append(&notes->text, more.text.data, more.text.length);
    notes->text.failed |= more.text.failed;
}

const char *lw_notes_next(lw_notes notes, const char *note) {
    int64_t at = note ? note - notes.text.data + (int64_t)strlen(note) + 1 : 0;
    return at < notes.text.length ? notes.text.data + at : NULL;
}
