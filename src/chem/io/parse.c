#include "chem/io/parse.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

lw_status lw_parse_atom(const lw_lines *lines, const char *element, char *const position[3],
                        lw_molecules *set, lw_error *err) {
    lw_atom atom = {.element = lw_element_parse(element)};
    if (!atom.element)
        return lw_fail_line(lines, err, "'%.40s' is not an element's symbol or atomic number",
                            element);
    for (int axis = 0; axis < 3; axis++)
        if (!lw_parse_number(position[axis], &atom.at[axis]) || !isfinite(atom.at[axis]))
            return lw_fail_line(lines, err, "the coordinate '%.40s' is not a finite number%s",
                                position[axis],
                                strchr(position[axis], ',')
                                    ? "; use a decimal point, and blanks between the columns"
                                    : "");
    return lw_molecules_add_atom(set, atom, err);
}

/* A molfile's fourth line names its version; the oldest name none, but end as all do. */
static bool is_sdf(const char *text, int64_t length) {
    size_t head = LW_MIN(length, 1 << 12);
    return memmem(text, head, " V2000", 6) || memmem(text, head, " V3000", 6) ||
           memmem(text, head, "M  END", 6);
}

lw_status lw_parse_molecules(const char *text, int64_t length, const char *path, lw_molecules *set,
                             lw_error *err) {
    lw_lines lines = {text, text + length, path, lw_molecules_keep(set, path)};
    if (memchr(text, '\0', length))
        return lw_fail_in(err, LW_ERR_FORMAT, path,
                          "not an XYZ or SDF file in UTF-8; if it is in UTF-16, save it again");
    if (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) lines.next += 3;
    int64_t before = set->count;
    lw_status status = (is_sdf(text, length) ? lw_parse_sdf : lw_parse_xyz)(&lines, set, err);
    free(lines.line.data);
    if (lines.line.failed || set->text.failed) return lw_fail_memory(err);
    if (status == LW_OK && set->count == before)
        return lw_fail_in(err, LW_ERR_FORMAT, path, "the file holds no molecule");
    return status;
}
