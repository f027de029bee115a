/* Molfiles and SD files. Bonds are passed over. BIOVIA's "CTfile Formats" specifies them. */
#include "chem/io/parse.h"

static bool starts(const char *line, const char *with) {
    return strncmp(line, with, strlen(with)) == 0;
}

static lw_status cut_short(const lw_lines *lines, lw_error *err) {
    return lw_fail_line(lines, err, "the file ends in the middle of a molecule");
}

/* Three fields of ten characters, which may touch; other programs only leave blanks between. */
static lw_status parse_atom(const lw_lines *lines, char *line, lw_molecules *set, lw_error *err) {
    char fields[3][11] = {{0}}, *position[3];
    bool fixed = strlen(line) > 31 && line[5] == '.' && line[15] == '.' && line[25] == '.';
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = fixed ? memcpy(fields[axis], line, 10) : lw_next_word(&line);
        if (fixed) line += 10;
    }
    const char *element = lw_next_word(&line);
    if (!element) return lw_fail_line(lines, err, "expected three coordinates and an element");
    return lw_parse_atom(lines, element, position, set, err);
}

static lw_status parse_v2000(lw_lines *lines, const char *counts, lw_molecules *set,
                             lw_error *err) {
    char field[4] = {0};
    double atoms;
    memcpy(field, counts, strnlen(counts, 3));
    if (!lw_parse_number(field, &atoms) || !(atoms >= 0 && atoms < 1000))
        return lw_fail_line(lines, err,
                            "expected the numbers of atoms and bonds, as a molecule's fourth line");
    for (int i = 0; i < (int)atoms; i++) {
        char *line = lw_lines_next(lines);
        if (!line) return cut_short(lines, err);
        LW_TRY(parse_atom(lines, line, set, err));
    }
    return LW_OK;
}

/* M  V30 index element x y z ... */
static lw_status parse_v3000(lw_lines *lines, lw_molecules *set, lw_error *err) {
    bool inside = false, continued = false;
    for (char *line; (line = lw_lines_next(lines));) {
        if (starts(line, "M  V30 END ATOM") || starts(line, "M  END")) return LW_OK;
        bool is_atom = inside && !continued;
        continued = *line && line[strlen(line) - 1] == '-';
        inside |= starts(line, "M  V30 BEGIN ATOM");
        if (!is_atom) continue;
        char *words[7];
        for (int i = 0; i < LW_COUNT(words); i++) words[i] = lw_next_word(&line);
        if (!words[6])
            return lw_fail_line(lines, err, "expected an index, an element and three coordinates");
        LW_TRY(lw_parse_atom(lines, words[3], words + 4, set, err));
    }
    return cut_short(lines, err);
}

/* ">  <key>", and the value on the next line; up to the end of the record. */
static lw_status parse_fields(lw_lines *lines, lw_molecules *set, lw_error *err) {
    char key[256] = "";
    for (const char *line; (line = lw_lines_next(lines)) && !starts(line, "$$$$");) {
        const char *opening = *line == '>' ? strchr(line, '<') : NULL;
        size_t length = strlen(line);
        if (*key) {
            lw_molecules_put(set, set->count - 1, key, line + strspn(line, " \t"));
            *key = '\0';
        } else if (opening) {
            length = LW_MIN(strcspn(opening + 1, ">"), sizeof key - 1);
            memcpy(key, opening + 1, length);
            key[length] = '\0';
        } else if (length > 30 && (strstr(line, " V2000") || strstr(line, " V3000"))) {
            return lw_fail_line(lines, err,
                                "a new molecule has begun without a line $$$$ after the last");
        }
    }
    return LW_OK;
}

static lw_status parse_record(lw_lines *lines, lw_molecules *set, lw_error *err) {
    LW_TRY(lw_molecules_open(set, lines->file, lines->number + 1, err));
    const char *line = NULL;
    for (int i = 0; i < 4; i++) {
        line = lw_lines_next(lines);
        if (!line) return cut_short(lines, err);
        if (i == 0)
            set->records[set->count - 1].name = lw_molecules_keep(set, line + strspn(line, " \t"));
        if (i == 1) set->drawings += strlen(line) > 21 && starts(line + 20, "2D");
    }
    LW_TRY(strstr(line, "V3000") ? parse_v3000(lines, set, err)
                                 : parse_v2000(lines, line, set, err));
    return parse_fields(lines, set, err);
}

static bool only_blanks_left(const lw_lines *lines) {
    for (const char *at = lines->next; at < lines->end; at++)
        if (!strchr(" \t\r\n", *at)) return false;
    return true;
}

lw_status lw_parse_sdf(lw_lines *lines, lw_molecules *set, lw_error *err) {
    while (!only_blanks_left(lines)) LW_TRY(parse_record(lines, set, err));
    return LW_OK;
}
