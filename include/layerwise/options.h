/* Options by name. Names and values are the command line's: "rank" and "100" for --rank 100. */
#ifndef LAYERWISE_OPTIONS_H
#define LAYERWISE_OPTIONS_H

#include <layerwise/array.h>

/* Every function that takes options accepts NULL for the defaults, and fails with LW_ERR_ARGUMENT
 * on a name or value that it does not know. Those that compute also take "seed" and "threads". */
typedef struct lw_options lw_options;

/* Told the name of the current stage, and the share of it that is done. It is called on the thread
 * that called the library. Returning non-zero ends the job with LW_ERR_CANCELLED. */
typedef int (*lw_progress)(void *user, const char *stage, double share);

/* Options with nothing set, or NULL when memory runs out. */
LW_API lw_options *lw_options_create(void);

/* Frees the options, and gives up their reference to each array. */
LW_API void lw_options_free(lw_options *options);

/* Copies `name` and `value`, replacing an earlier value. A switch takes "true" or "false". In
 * names, '_' and '-' are the same.
 * Fails with LW_ERR_ARGUMENT if an argument is NULL. Names and values are checked later, by the
 * function that is given the options. */
LW_API lw_status lw_options_set(lw_options *options, const char *name, const char *value,
                                lw_error *err);

/* As lw_options_set, for an option whose value is an array, such as "groups". The options keep
 * their own reference to `array`. */
LW_API lw_status lw_options_set_array(lw_options *options, const char *name, const lw_array *array,
                                      lw_error *err);

/* Has each job with these options call `progress`, with `user` as its first argument, at the
 * start of a stage and then up to 20 times a second. NULL turns that off. */
LW_API void lw_options_set_progress(lw_options *options, lw_progress progress, void *user);

#endif
