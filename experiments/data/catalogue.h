/* The public data sets of the experiments: where they are published, and their checksums. */
#ifndef LW_EXPERIMENTS_DATA_CATALOGUE_H
#define LW_EXPERIMENTS_DATA_CATALOGUE_H

#include <stdint.h>

typedef struct {
    const char *path;    /* in the folder of data sets */
    const char *urls[2]; /* the publisher's, and perhaps a mirror's */
    int64_t bytes;       /* with no checksum, a guess for the progress bar */
    const char *sha256;  /* NULL if none is known */
    const char *magic;   /* then, how the file must begin */
} lw_published_file;

typedef struct {
    const char *name, *title;
    lw_published_file files[5]; /* ends with {0} */
} lw_published_set;

/* Ends with {0}. */
extern const lw_published_set lw_published_sets[];

#endif
