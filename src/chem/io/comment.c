/* The comment line of an XYZ frame, where programs put properties in their own ways:
 *
 *     energy=-1.5 name="ethyl acetate"      extended XYZ
 *     energy: -1.5 gnorm: 0.0003            xtb, Open Babel
 *     Coordinates from ORCA-job x E -1.5    a word, and then a number
 *     -1.5 converged=true                   ORCA's conformers, CREST: a number that has no name
 *     gdb 212  8.7 3.5 ...                  QM9 */
#include <stdio.h>
#include <string.h>

#include "chem/io/parse.h"

#define BETWEEN " \t,;"

enum { MOST_NAMELESS = 100 };

static const char *const qm9_keys[] = {"A",  "B",    "C",  "mu", "alpha", "homo", "lumo", "gap",
                                       "r2", "zpve", "U0", "U",  "H",     "G",    "Cv"};

static bool parse_qm9(char *line, lw_molecules *set) {
    int words = 0;
    for (const char *at = line; *at; at += strspn(at, " \t"), words++) at += strcspn(at, " \t");
    if (strncmp(line, "gdb", 3) != 0 || words != 2 + LW_COUNT(qm9_keys) || strchr(line, '='))
        return false;
    lw_molecule_record *record = &set->records[set->count - 1];
    const char *tag = lw_next_word(&line), *index = lw_next_word(&line);
    record->name = set->text.length;
    lw_text_format(&set->text, "%s_%s%c", tag, index, '\0');
    lw_molecules_put(set, set->count - 1, "index", index);
    for (int i = 0; i < LW_COUNT(qm9_keys); i++)
        lw_molecules_put(set, set->count - 1, qm9_keys[i], lw_next_word(&line));
    return true;
}

/* Where the quotes or brackets that open `word` close, if that is also the word's end; or NULL. So
 * the brackets of [O-]C enclose nothing. */
static char *closing_mark(char *word) {
    static const char opening[] = "\"'{[", closing[] = "\"'}]";
    const char *kind = *word ? strchr(opening, *word) : NULL;
    int depth = 1;
    for (char *at = word + 1; kind && *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == closing[kind - opening] && --depth == 0)
            return *word == '"' || strchr(BETWEEN "=:", at[1]) ? at : NULL;
        else if (*at == *word)
            depth++;
    }
    return NULL;
}

/* Cuts off what stands between the start of `*rest` and `end`, and undoes its escapes. */
static char *cut_enclosed(char **rest, char *end) {
    char *word = *rest + 1, *to = word;
    for (const char *from = word; from < end; *to++ = *from++)
        if (*from == '\\' && (from[1] == *end || from[1] == '\\')) from++;
    *rest = end + 1;
    *to = '\0';
    return word;
}

/* A comma between digits stays in its word, so that -1,5 is refused and not read as -1. */
static size_t word_length(const char *word, const char *stops) {
    size_t length = strcspn(word, stops);
    while (word[length] == ',' && word[length + 1] >= '0' && word[length + 1] <= '9')
        length += 1 + strcspn(word + length + 1, stops);
    return length;
}

/* Outside extended XYZ a comma may part two properties, as in "e=-1.5,done" and "name=a,e=1". It
 * stays within a name such as N,N-dimethylformamide. */
static size_t value_length(const char *word) {
    size_t length = word_length(word, BETWEEN);
    char *end;
    lw_parse_real(word, &end);
    if (end == word + length) return length;
    while (word[length] == ',') {
        size_t more = strcspn(word + length + 1, BETWEEN "=:");
        if (!more || word[length + 1 + more] == '=' || word[length + 1 + more] == ':') break;
        length += 1 + more;
    }
    return length;
}

/* Cuts off a key or a value. After a key, `*sign` is the '=' or ':' that follows, or 0. In
 * `extended` XYZ, only blanks part the properties. */
static char *cut_word(char **rest, char *sign, bool extended) {
    char *word = *rest, *end = NULL, *closing = closing_mark(word);
    if (closing)
        word = cut_enclosed(rest, closing);
    else if (extended)
        end = *rest += strcspn(word, sign ? " \t=" : " \t");
    else
        end = *rest += sign ? word_length(word, BETWEEN "=:") : value_length(word);
    *rest += strspn(*rest, " \t");
    if (sign) *sign = **rest == '=' || **rest == ':' ? *(*rest)++ : '\0';
    *rest += strspn(*rest, BETWEEN);
    if (end) *end = '\0';
    return word;
}

/* Open Babel writes the title, and after it an energy or the mark of a cell. */
static void take_title(char *line, lw_molecules *set) {
    char *end = strstr(line, "\tEnergy:");
    if (!end) end = strstr(line, " %PBC");
    if (!end) return;
    char cut = *end;
    *end = '\0';
    set->records[set->count - 1].name = lw_molecules_keep(set, line);
    *end = cut;
}

static void put_nameless(lw_molecules *set, int number, const char *value) {
    char key[32];
    snprintf(key, sizeof key, "value%d", number);
    lw_molecules_put(set, set->count - 1, key, value);
}

bool lw_parse_comment(char *line, lw_molecules *set) {
    int64_t index = set->count - 1;
    line += strspn(line, " \t");
    if (parse_qm9(line, set)) return true;
    take_title(line, set);
    if (*line && !strchr(line, '=')) lw_molecules_put(set, index, "comment", line);
    const char *loose = NULL; /* the word before, if it stood by itself */
    int nameless = 0;
    bool extended = strstr(line, "Properties=");
    for (line += strspn(line, BETWEEN); *line;) {
        char sign;
        double number;
        const char *word = cut_word(&line, &sign, extended);
        bool numeric = lw_parse_number(word, &number);
        if (sign)
            lw_molecules_put(set, index, word, cut_word(&line, NULL, extended));
        else if (numeric && loose)
            lw_molecules_put(set, index, loose, word);
        else if (numeric && nameless < MOST_NAMELESS)
            put_nameless(set, ++nameless, word);
        loose = sign || numeric ? NULL : word;
    }
    return false;
}
