#include "io/write/csv_field.h"

#include <string.h>

static bool looks_like_formula(const char *text) {
    const char *start = text + strspn(text, " ");
    if (!*start || !strchr("=+-@\t\r\n", *start)) return false;
    char *end;
    lw_parse_real(start, &end);
    return *end || start[strspn(start, "+-.0123456789eE")];
}

bool lw_csv_is_guarded(const char *text) {
    return *text == '\'' && looks_like_formula(text + 1);
}

void lw_csv_text(lw_text *line, const char *text) {
    if (!text) text = "";
    size_t length = strlen(text);
    /* Every usual separator is quoted, since the program that opens the file picks its own. */
    bool quoted = strpbrk(text, "\",;\t\r\n") || (length && text[length - 1] == ' ');
    quoted |= *text == ' ' || *text == '#' || *text == '%'; /* the last two could open a comment */
    lw_text_append(line, "\"", quoted);
    lw_text_append(line, "'", looks_like_formula(text));
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        lw_text_append(line, text, quote + 1 - text);
        lw_text_append(line, "\"", 1);
    }
    lw_text_append(line, text, (int64_t)strlen(text));
    lw_text_append(line, "\"", quoted);
}
