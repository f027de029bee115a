#include "chem/io/parse.h"

#include <math.h>

#define BLANKS " \t"

char *lw_lines_next(lw_lines *lines) {
    const char *start = lines->next, *stop = start;
    if (start == lines->end) return NULL;
    while (stop < lines->end && *stop != '\n' && *stop != '\r') stop++;
    lines->next = stop;
    if (lines->next < lines->end && *lines->next == '\r') lines->next++;
    if (lines->next < lines->end && *lines->next == '\n') lines->next++;
    while (stop > start && (stop[-1] == ' ' || stop[-1] == '\t')) stop--;
    lines->number++;
    lines->line.length = 0;
    lw_text_append(&lines->line, start, stop - start);
    lw_text_append(&lines->line, "", 1);
    return lines->line.failed ? NULL : lines->line.data;
}

char *lw_next_word(char **rest) {
    char *word = *rest + strspn(*rest, BLANKS), *end = word + strcspn(word, BLANKS);
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

lw_status lw_parse_atom(const lw_lines *lines, lw_atom atom, const char *name,
                        char *const position[3], lw_molecules *set, lw_error *err) {
    if (!atom.element)
        return lw_fail_line(lines, err, "'%.40s' is not an element's symbol or atomic number",
                            name);
    for (int axis = 0; axis < 3; axis++)
        if (!lw_parse_number(position[axis], &atom.at[axis]) || !isfinite(atom.at[axis]))
            return lw_fail_line(lines, err, "the coordinate '%.40s' is not a finite number%s",
                                position[axis],
                                strchr(position[axis], ',')
                                    ? "; use a decimal point, and blanks between the columns"
                                    : "");
    return lw_molecules_add_atom(set, atom, err);
}
