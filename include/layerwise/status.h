/* The version, and how functions report failure.
 *
 * These rules hold for every function in the library:
 * - One that returns an lw_status fills `err`, unless that is NULL, when it fails. Each may fail
 * with LW_ERR_MEMORY, and each that takes options with LW_ERR_ARGUMENT; its comment names the
 * rest.
 * - A `const` argument is borrowed for the call, unless the comment says that it is kept.
 * - An object returned through a `**` argument belongs to the caller, who releases it with the
 * `_free` function of its type. It is NULL after a failure, and every `_free` accepts NULL.
 * - Nothing prints, exits or keeps global state. */
#ifndef LAYERWISE_STATUS_H
#define LAYERWISE_STATUS_H

#include <stddef.h>
#include <stdint.h>

#define LW_VERSION "0.1.0"

#if defined(__GNUC__)
#define LW_VISIBLE __attribute__((visibility("default")))
#define LW_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define LW_VISIBLE
#define LW_PRINTF(text, first)
#endif

#ifdef __cplusplus
#define LW_API extern "C" LW_VISIBLE
#else
#define LW_API LW_VISIBLE
#endif

typedef enum {
    LW_OK = 0,
    LW_ERR_ARGUMENT = 1,  /* an unknown option, or a value that it cannot take */
    LW_ERR_MEMORY = 2,    /* the job does not fit, or an allocation failed */
    LW_ERR_FORMAT = 3,    /* a file is damaged, or of a kind that is not read */
    LW_ERR_IO = 4,        /* the system refused to read or write */
    LW_ERR_DATA = 5,      /* readable data that does not suit the job */
    LW_ERR_NUMERIC = 6,   /* a computation diverged or did not converge */
    LW_ERR_CANCELLED = 7, /* the progress callback asked to stop */
} lw_status;

/* Filled by a function that fails. The caller owns it, and may pass NULL instead. */
typedef struct {
    lw_status status;
    int64_t line;    /* in `file`, from 1; 0 when no line is to blame */
    char file[512];  /* empty when no file is to blame */
    char cause[768]; /* what is wrong, and what to do about it */
} lw_error;

/* The version of the library that is loaded, such as "0.1.0", which may be newer than
 * LW_VERSION. The string lives as long as the library. */
LW_API const char *lw_version(void);

#endif
