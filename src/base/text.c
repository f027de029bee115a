#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __APPLE__
#include <xlocale.h>
#endif

static bool make_room(lw_text *text, int64_t more) {
    if (text->failed) return false;
    if (more < 0 || !lw_reserve(&text->data, &text->capacity, text->length + more + 1, 1))
        text->failed = true;
    return !text->failed;
}

void lw_text_append(lw_text *text, const char *bytes, int64_t length) {
    if (!make_room(text, length)) return;
    if (length) memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

/* Gives this thread the "C" locale, and returns the one to hand to leave_c_locale. */
static locale_t enter_c_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

static void leave_c_locale(locale_t previous) {
    if (previous) freelocale(uselocale(previous));
}

void lw_text_vformat(lw_text *text, const char *format, va_list arguments) {
    locale_t previous = enter_c_locale();
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    if (make_room(text, length))
        text->length += vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
    va_end(again);
    leave_c_locale(previous);
}

void lw_text_format(lw_text *text, const char *format, ...) {
    LW_TEXT_FROM_ARGUMENTS(text, format);
}

void lw_text_release(lw_text *text) {
    free(text->data);
    *text = (lw_text){0};
}

int lw_utf8_length(const char *text) {
    const unsigned char *at = (const unsigned char *)text;
    if (at[0] < 0x80) return 1;
    if (at[0] < 0xc2 || at[0] > 0xf4) return 0;
    int length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    int low = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    int high = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < low || at[1] > high) return 0;
    for (int i = 2; i < length; i++)
        if ((at[i] & 0xc0) != 0x80) return 0;
    return length;
}

/* C0 and C1 controls, and the marks that change the direction of the text after them. */
static bool is_control(const unsigned char *at, int length) {
    if (length == 1) return at[0] < 0x20 || at[0] == 0x7f;
    if (length == 2) return at[0] == 0xc2 && at[1] < 0xa0;
    return at[0] == 0xe2 && ((at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae) ||
                             (at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9));
}

void lw_text_printable(lw_text *text, const char *given) {
    lw_text_append(text, "", 0);
    while (*given) {
        int length = lw_utf8_length(given);
        if (length == 0 || is_control((const unsigned char *)given, length)) {
            lw_text_format(text, "\\x%02x", (unsigned char)*given++);
        } else {
            lw_text_append(text, given, length);
            given += length;
        }
    }
}

double lw_parse_real(const char *text, char **end) {
    locale_t previous = enter_c_locale();
    double value = strtod(text, end);
    leave_c_locale(previous);
    return value;
}

int lw_natural_compare(const char *a, const char *b) {
    const char *left = a, *right = b, *digits = "0123456789";
    while (*left && *right) {
        if (isdigit((unsigned char)*left) && isdigit((unsigned char)*right)) {
            left += strspn(left, "0");
            right += strspn(right, "0");
            size_t first = strspn(left, digits), second = strspn(right, digits);
            if (first != second) return first < second ? -1 : 1;
            int order = strncmp(left, right, first);
            if (order) return order;
            left += first;
            right += first;
        } else if (*left == *right) {
            left++;
            right++;
        } else {
            break;
        }
    }
    return *left != *right ? (unsigned char)*left - (unsigned char)*right : strcmp(a, b);
}

/* Levenshtein's distance, by dynamic programming over one row of the table of costs. */
int lw_edit_distance(const char *a, const char *b) {
    enum { LONGEST = 64 };
    int rows = (int)strnlen(a, LONGEST), columns = (int)strnlen(b, LONGEST),
        cost[LONGEST + 1] = {0};
    for (int j = 0; j <= columns; j++) cost[j] = j;
    for (int i = 1; i <= rows; i++) {
        int diagonal = cost[0]++;
        for (int j = 1; j <= columns; j++) {
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            int replaced = diagonal + differ, skipped = LW_MIN(cost[j], cost[j - 1]) + 1;
            diagonal = cost[j];
            cost[j] = LW_MIN(replaced, skipped);
        }
    }
    return cost[columns];
}

static char *end_of_item(char *at) {
    for (int depth = 0; *at && (*at != ',' || depth > 0); at++)
        depth += !!strchr("({[", *at) - !!strchr(")}]", *at);
    return at;
}

lw_string_list lw_split_list(const char *list, lw_pool *pool) {
    if (!list) return (lw_string_list){0};
    int64_t most = (int64_t)strlen(list) / 2 + 1;
    char *at = lw_pool_format(pool, "%s", list);
    lw_string_list parts = {LW_NEW(pool, char *, most), LW_NEW(pool, bool, most)};
    while (at && parts.items && parts.used && *(at += strspn(at, " ,"))) {
        char *end = end_of_item(at), *next = end + (*end == ',');
        while (end[-1] == ' ') end--;
        *end = '\0';
        parts.items[parts.count++] = at;
        at = next;
    }
    return parts;
}

bool lw_glob_matches(const char *pattern, const char *name) {
    return name && (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0);
}
