/* Options as the caller gave them. base/settings.h checks them against a job's table. */
#ifndef LW_BASE_OPTIONS_H
#define LW_BASE_OPTIONS_H

#include <layerwise/options.h>

#include "base/memory.h"
#include "base/team.h"

typedef struct {
    const char *name; /* with '-', never '_' */
    const char *value;
    lw_array *array; /* instead of `value` */
} lw_option;

struct lw_options {
    lw_option *items;
    int64_t count, capacity;
    lw_progress progress;
    void *user;
    lw_team team;
    lw_pool pool;
};

/* NULL when the option was not given, or `options` is NULL. */
const lw_option *lw_options_find(const lw_options *options, const char *name);

/* Sets names and values from a list that ends with NULL: {"rank", "100", NULL}. */
lw_status lw_options_set_all(lw_options *options, const char *const *pairs, lw_error *err);

#endif
