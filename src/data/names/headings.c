#include "data/names/headings.h"

#include <ctype.h>
#include <strings.h>

#include "data/text/number.h"

enum { MOST_WORDS = 8 };

static const char *const ID_ENDINGS[] = {"id",      "uuid",     "guid",     "identifier",
                                         "barcode", "filename", "filepath", NULL};
static const char *const ID_NOUNS[] = {"name",    "file",        "path",   "subject",
                                       "patient", "participant", "userid", "subjectid",
                                       "rowname", "patientid",   NULL};
static const char *const ROW_NOUNS[] = {"sample", "image",    "img",  "stimulus",    "stimuli",
                                        "trial",  "item",     "case", "observation", "obs",
                                        "row",    "instance", "key",  "record",      NULL};
static const char *const COUNTERS[] = {"index", "idx", "no", "nr", "number", "num", NULL};
static const char *const QUANTITIES[] = {
    "t",   "x",    "time",  "second", "minute", "hour", "day",   "week",     "month", "year",
    "age", "step", "epoch", "dose",   "rank",   "size", "count", "position", NULL};
static const char *const CLASSES[] = {"label", "class", "category", "digit", "cluster", "type",
                                      "kind",  "code",  "species",  "group", "token",   NULL};

/* Splits "cell_type", "cell.type" and "cellType" alike. */
static int split_words(const char *at, lw_span words[MOST_WORDS]) {
    int count = 0;
    while (count < MOST_WORDS && *(at += strspn(at, " _-.:#()[]"))) {
        int64_t length = 1;
        while (at[length] && !strchr(" _-.:#()[]", at[length]) &&
               !(isupper((unsigned char)at[length]) && islower((unsigned char)at[length - 1])))
            length++;
        words[count++] = (lw_span){at, length};
        at += length;
    }
    return count;
}

/* In the singular or with an s. */
static bool is_among(lw_span word, const char *const *list) {
    bool plural = word.length > 2 && tolower((unsigned char)word.text[word.length - 1]) == 's';
    return lw_field_is_among(word, list) ||
           (plural && lw_field_is_among((lw_span){word.text, word.length - 1}, list));
}

/* "customerid", but not "acid", "centroid" or "phospholipid". */
static bool ends_in_id(lw_span word) {
    const char *end = word.text + word.length;
    return word.length >= 6 && strncasecmp(end - 2, "id", 2) == 0 &&
           !strchr("aoupl", tolower((unsigned char)end[-3]));
}

lw_heading_kind lw_heading_kind_of(const char *heading) {
    if (!heading) return LW_HEADING_PLAIN;
    if (!*heading || strncasecmp(heading, "Unnamed: 0", 10) == 0) return LW_HEADING_INDEX;
    if (strcmp(heading, "X") == 0) return LW_HEADING_PLAIN; /* R's row numbers, saved twice */
    const char *slash = strrchr(heading, '/');
    lw_span words[MOST_WORDS];
    int count = split_words(slash ? slash + 1 : heading, words);
    if (count == 0) return LW_HEADING_PLAIN;
    lw_span first = words[0], last = words[count - 1];
    bool counter = lw_field_is_among(last, COUNTERS), noun = is_among(last, ID_NOUNS),
         of_rows = (count == 2 || count == 3) &&
                   (is_among(first, ROW_NOUNS) || is_among(first, ID_NOUNS));
    if (is_among(last, ID_ENDINGS) || (count == 2 && is_among(first, ID_ENDINGS)) ||
        (count == 1 && lw_field_is_among(last, ID_NOUNS)) || (of_rows && (noun || counter)))
        return LW_HEADING_ID;
    if (count == 1 && (counter || noun || is_among(last, ROW_NOUNS))) return LW_HEADING_MAYBE_ID;
    if (ends_in_id(last)) return LW_HEADING_MAYBE_ID;
    if (is_among(last, CLASSES)) return LW_HEADING_CLASS;
    return is_among(first, QUANTITIES) || is_among(last, QUANTITIES) ? LW_HEADING_QUANTITY
                                                                     : LW_HEADING_PLAIN;
}
