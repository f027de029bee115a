#include "data/text/number.h"

#include <float.h>
#include <math.h>
#include <strings.h>

#include "base/memory.h"

enum { MOST_DIGITS = 19, LONGEST_NUMBER = 400 };

static bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

static inline const char *add_digits(const char *at, const char *end, uint64_t *digits) {
    for (; at < end && is_digit(*at); at++) *digits = *digits * 10 + (*at - '0');
    return at;
}

/* Long fractions are most of a table of activations, so they go eight digits at a time. */
static inline const char *add_many_digits(const char *at, const char *end, uint64_t *digits) {
    const uint64_t each = 0x0101010101010101U;
    for (uint64_t word; !LW_BIG_ENDIAN_HOST && end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
        word ^= '0' * each;
        if ((word | (word + 6 * each)) & 0xf0 * each) break;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffU;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffU;
        *digits = *digits * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
    }
    return add_digits(at, end, digits);
}

/* One operation on exact operands rounds correctly (Clinger, 1990). A long double holds 19 digits
 * exactly, and rounding its result again is safe unless that lies halfway between two doubles. */
static inline bool scale(uint64_t digits, int64_t exponent, double *value) {
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    int64_t size = exponent < 0 ? -exponent : exponent;
    if (digits >> DBL_MANT_DIG == 0 && size <= 22) {
        double whole = (double)(int64_t)digits;
        *value = exponent < 0 ? whole / tens[size] : whole * tens[size];
        return true;
    }
    if (LDBL_MANT_DIG < 64 || size > 27) return false;
    long double power = (long double)tens[size / 2] * tens[size - size / 2];
    long double wide = exponent < 0 ? digits / power : digits * power;
    *value = (double)wide;
    long double mirrored = wide + (wide - *value);
    return wide == *value || mirrored != (double)mirrored;
}

static inline __attribute__((always_inline)) const char *scan(const char *at, const char *end,
                                                              char decimal, double *value) {
    if (at == end) return NULL;
    bool negative = *at == '-';
    at += negative | (*at == '+');
    uint64_t digits = 0;
    const char *start = at;
    at = add_digits(at, end, &digits);
    int64_t count = at - start, exponent = 0;
    if (at < end && *at == decimal) {
        const char *fraction = at + 1;
        at = add_many_digits(fraction, end, &digits);
        exponent = fraction - at;
        count -= exponent;
    }
    if (count == 0) return NULL;
    for (; count > MOST_DIGITS && (*start == '0' || *start == decimal); start++)
        count -= *start == '0';
    if (end - at > 1 && (*at | 0x20) == 'e') {
        const char *first = at + 1 + (at[1] == '-' || at[1] == '+');
        uint64_t power = 0;
        const char *last = add_digits(first, end, &power);
        if (last == first || last - first > 4) return NULL;
        exponent += at[1] == '-' ? -(int64_t)power : (int64_t)power;
        at = last;
    }
    if (count > MOST_DIGITS || !scale(digits, exponent, value)) return NULL;
    *value = copysign(*value, 0.5 - negative); /* a branch here is mispredicted half the time */
    return at;
}

const char *lw_number_scan(const char *at, const char *end, char decimal, double *value) {
    return scan(at, end, decimal, value);
}

int64_t lw_number_scan_run(const char **at, const char *end, char separator, char decimal,
                           int64_t most, double *values) {
    const char *next = *at;
    int64_t count = 0;
    for (; count < most; count++) {
        const char *stop = scan(next, end, decimal, &values[count]);
        if (!stop || stop == end || *stop != separator) break;
        next = stop + 1;
    }
    *at = next;
    return count;
}

static bool is_word(lw_span field, const char *word) {
    /* Each word in a table is tried against many, and the first letter rules out nearly all. */
    if (field.length && (*field.text | 0x20) != (*word | 0x20)) return false;
    return field.length == (int64_t)strlen(word) &&
           strncasecmp(field.text, word, field.length) == 0;
}

bool lw_field_is_among(lw_span field, const char *const *words) {
    while (*words && !is_word(field, *words)) words++;
    return *words != NULL;
}

/* No spelling of a number, a truth value or a gap begins with a letter other than these four. */
static bool is_surely_text(lw_span field) {
    int c = field.length ? *field.text | 0x20 : 0;
    return c >= 'a' && c <= 'z' && c != 'f' && c != 'i' && c != 'n' && c != 't';
}

bool lw_field_is_missing(lw_span field) {
    static const char *const words[] = {"?", "N/A", "#N/A", "<NA>", NULL};
    static const char *const in_this_case[] = {"NA", "NaN", "nan"}; /* "Na" is sodium */
    if (is_surely_text(field)) return false;
    for (int64_t i = 0; i < LW_COUNT(in_this_case); i++)
        if (is_word(field, in_this_case[i]))
            return memcmp(field.text, in_this_case[i], field.length) == 0;
    return field.length == 0 || lw_field_is_among(field, words);
}

/* Moves past `word` if it comes next. */
static bool skip(const char **at, const char *end, const char *word) {
    int64_t length = (int64_t)strlen(word);
    if (end - *at < length || memcmp(*at, word, length) != 0) return false;
    *at += length;
    return true;
}

static bool skip_group_mark(const char **at, const char *end, char decimal) {
    const char *next = *at;
    bool marked = skip(&next, end, decimal == '.' ? "," : ".") || skip(&next, end, "'") ||
                  skip(&next, end, "\u00a0") || skip(&next, end, "\u202f") ||
                  skip(&next, end, "\u2019");
    uint64_t ignored = 0;
    if (!marked || add_digits(next, end, &ignored) - next != 3) return false;
    *at = next;
    return true;
}

/* Respells the number for strtod. In a `cell`, 1d2 and 0x1f are ids, and 1,234 and 5% numbers. */
static bool respell(lw_span field, char decimal, bool cell, double *value) {
    const char *at = field.text, *end = at + field.length;
    char plain[LONGEST_NUMBER + 1], *out = plain, *last;
    if (field.length > LONGEST_NUMBER) return false;
    if (skip(&at, end, "-") || skip(&at, end, "\u2212"))
        *out++ = '-';
    else if (skip(&at, end, "+"))
        *out++ = '+';
    if (at == end || (cell && !is_digit(*at) && *at != decimal)) return false;
    const char *first = at;
    while (at < end && is_digit(*at)) *out++ = *at++;
    bool grouped = cell && at > first && at - first <= 3 && *first != '0';
    while (grouped && skip_group_mark(&at, end, decimal))
        for (int i = 0; i < 3; i++) *out++ = *at++;
    bool percent = cell && at < end && end[-1] == '%';
    for (end -= percent; percent && at < end && end[-1] == ' ';) end--;
    while (at < end) {
        char c = (char)(cell                       ? *at++
                        : skip(&at, end, "*^")     ? 'e'
                        : skip(&at, end, "\u2212") ? '-'
                                                   : *at++);
        if ((c | 0x20) == 'd' && (!cell || (end - at > 1 && (*at == '+' || *at == '-')))) c = 'e';
        if (cell && c != decimal && !(c && strchr("0123456789eE+-", c))) return false;
        *out++ = (char)(c == decimal ? '.' : c);
    }
    *out = '\0';
    *value = lw_parse_real(plain, &last) / (percent ? 100 : 1);
    return last > plain && last == out;
}

static inline bool parse(lw_span field, char decimal, bool cell, double *value) {
    const char *end = field.text + field.length;
    return lw_number_scan(field.text, end, decimal, value) == end ||
           respell(field, decimal, cell, value);
}

bool lw_parse_number(const char *word, double *value) {
    lw_span text = lw_span_of(word + strspn(word, " \t"));
    while (text.length && strchr(" \t", text.text[text.length - 1])) text.length--;
    return parse(text, '.', false, value);
}

/* Ledgers write -5 as (5) or 5-, and East Asian keyboards type digits at full width. */
static bool parse_rare(lw_span field, char decimal, double *value) {
    if (field.length < 2 || field.length > LONGEST_NUMBER) return false;
    char plain[LONGEST_NUMBER] = "";
    int64_t length = 0;
    for (const unsigned char *at = (const unsigned char *)field.text, *end = at + field.length;
         at < end; at++) {
        /* U+FF01 to U+FF3F are the wide forms of '!' to '_'. */
        bool wide = end - at >= 3 && at[0] == 0xef && at[1] == 0xbc;
        if (wide) at += 2;
        plain[length++] = (char)(wide ? *at - 0x60 : *at);
    }
    bool brackets = length > 2 && plain[0] == '(' && plain[length - 1] == ')',
         negative = brackets || (length > 1 && plain[length - 1] == '-');
    lw_span digits = {plain + brackets, length - brackets - negative};
    if (negative ? !is_digit(*digits.text) : length == field.length) return false;
    if (!parse(digits, decimal, true, value)) return false;
    *value = negative ? -*value : *value;
    return true;
}

lw_value_kind lw_field_value(lw_span field, char decimal, double *value) {
    static const char *const infinite[] = {"inf", "+inf", "-inf", "infinity", "-infinity", NULL};
    static const char *const missing[] = {"na", "nan",     "-nan",    "null",  "none", "-",
                                          ".",  "#DIV/0!", "#VALUE!", "#NUM!", "#NV",  NULL};
    *value = NAN;
    if (is_surely_text(field)) return LW_VALUE_TEXT;
    if (parse(field, decimal, true, value) || parse_rare(field, decimal, value))
        return LW_VALUE_NUMBER;
    *value = NAN;
    if (is_word(field, "true")) *value = 1;
    if (is_word(field, "false")) *value = 0;
    if (lw_field_is_among(field, infinite)) *value = *field.text == '-' ? -INFINITY : INFINITY;
    if (!isnan(*value)) return LW_VALUE_NUMBER;
    return lw_field_is_missing(field) || lw_field_is_among(field, missing) ? LW_VALUE_MISSING
                                                                           : LW_VALUE_TEXT;
}

void lw_number_format(lw_text *line, double value, bool single) {
    int64_t start = line->length;
    if (isnan(value)) {
        lw_text_append(line, "NaN", 3);
        return;
    }
    lw_text_format(line, "%.*g", single ? 7 : 15, value);
    if (line->failed) return;
    double back = lw_parse_real(line->data + start, NULL);
    if (single ? (float)back == (float)value : back == value) return;
    line->length = start;
    lw_text_format(line, "%.*g", single ? 9 : 17, value);
}
