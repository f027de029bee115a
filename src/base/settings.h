/* A job declares its settings once, in a table. The table parses options into the job's struct,
 * and gives the command line its flags and help, and the result its "settings". */
#ifndef LW_BASE_SETTINGS_H
#define LW_BASE_SETTINGS_H

#include "base/json.h"
#include "base/options.h"

/* What "all" and an absent number without a fallback become in an int64_t. In a double, absent is
 * NaN; a choice is -1, a list is empty, and a string or an array is NULL. */
#define LW_ALL INT64_MAX
#define LW_UNSET INT64_MIN

enum { LW_LIST_LIMIT = 64 };

typedef struct {
    int count;
    double values[LW_LIST_LIMIT];
} lw_list;

typedef enum {
    LW_SET_SWITCH,   /* bool */
    LW_SET_INTEGER,  /* int64_t; also takes "all" when `argument` has "|all" */
    LW_SET_REAL,     /* double */
    LW_SET_CHOICE,   /* int: the position among the words of `argument`, "a|b|c" */
    LW_SET_STRING,   /* const char *, owned by the options */
    LW_SET_INTEGERS, /* lw_list */
    LW_SET_REALS,    /* lw_list */
    LW_SET_ARRAY,    /* const lw_array *, owned by the options */
    LW_SET_GROUP,    /* a struct with a table of its own, shared between jobs */
} lw_setting_kind;

/* A table ends with {0}. */
typedef struct lw_setting {
    const char *name;
    lw_setting_kind kind;
    size_t offset;
    const char *argument; /* what help shows for the value */
    const char *fallback; /* the default, as a user would type it; may be NULL */
    const char *help;
    double low, high; /* the range of a number, unless both are 0 */
    const struct lw_setting *group;
} lw_setting;

#define LW_GROUP(type, member, table)                                                              \
    { #member, LW_SET_GROUP, offsetof(type, member), .group = (table) }

/* The setting with this name in the table or its groups, or NULL. */
const lw_setting *lw_settings_find(const lw_setting *table, const char *name);

/* Fills every member of `settings` that the table lists. Other options are passed over. */
lw_status lw_settings_parse(const lw_setting *table, const lw_options *options, void *settings,
                            lw_error *err);

/* Refuses an option that is in none of the tables, a list that ends with NULL. */
lw_status lw_settings_refuse_unknown(const lw_setting *const *tables, const lw_options *options,
                                     lw_error *err);

/* The error for an unknown option, with the nearest name in the tables. */
lw_status lw_settings_unknown(const lw_setting *const *tables, const char *name, lw_error *err);

/* Writes `settings` into a JSON object, with '_' for '-' in the keys. */
void lw_settings_record(const lw_setting *table, const void *settings, json_t *object,
                        bool *failed);

#endif
