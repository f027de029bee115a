/* Nyström's approximation of a kernel matrix, streamed over blocks of rows.
 *
 * With W = V L V' the kernel among the landmarks, a row's features are k(x, landmarks) V / sqrt(L)
 * on W's leading components, and K is taken to be F F'. The sums F'F and F'y then give the
 * spectrum. Time is linear in the rows, and memory does not depend on them. */
#ifndef LW_KERNEL_NYSTROM_H
#define LW_KERNEL_NYSTROM_H

#include "kernel/landmarks.h"
#include "linalg/spectrum.h"

/* The error is judged by a second approximation, from half the landmarks and half the
 * components. */
typedef enum { LW_FINE, LW_COARSE, LW_GRADES } lw_grade;

typedef struct {
    lw_sample sample;
    const lw_list *quantiles;
    int64_t rank, landmarks;
    bool always_double;
    lw_job *job;         /* gives the seed */
    const lw_team *team; /* shares the rows; may be NULL */
} lw_nystrom_request;

/* One width at one grade. */
typedef struct {
    double width;
    bool skipped_zeros;
    lw_matrix weights;    /* components by landmarks */
    lw_spectrum spectrum; /* from lw_nystrom_solve */
} lw_nystrom_map;

typedef struct {
    lw_nystrom_request request;
    lw_landmarks landmarks;
    lw_nystrom_map maps[LW_LIST_LIMIT][LW_GRADES];
    lw_matrix kernel; /* of a block of rows */
    lw_pool pool;
} lw_nystrom;

/* Columns with a row for each row of the sample, made a block at a time. */
typedef struct {
    int64_t count;
    void (*fill)(const void *context, int64_t first, lw_matrix block);
    const void *context;
} lw_columns;

/* The default number of landmarks, the bytes needed, and the floating-point operations. */
int64_t lw_nystrom_landmarks(int64_t rank);
double lw_nystrom_memory(int64_t landmarks, int64_t rank, int64_t features, int64_t columns,
                         int widths, lw_type type);
double lw_nystrom_operations(int64_t n, int64_t landmarks, int64_t rank, int64_t features,
                             int widths);

/* Draws the landmarks and decomposes their kernel. Free the result also on failure. */
lw_status lw_nystrom_open(const lw_nystrom_request *request, lw_nystrom *nystrom, lw_error *err);
void lw_nystrom_free(lw_nystrom *nystrom);

/* One pass over the rows, which advances the job by `work` and fills every map's spectrum. Its
 * `vectors` are on the features, with a last column for a constant: a row of U is vectors [f 1]. */
lw_status lw_nystrom_solve(lw_nystrom *nystrom, const lw_columns *y, int64_t work, lw_error *err);

/* After that, up to LW_LANDMARK_BLOCK rows of U from `first` on, for one width and each grade, in
 * the precision of `kernel`. Columns past the spectrum's end are 0. */
lw_status lw_nystrom_vectors(lw_nystrom *nystrom, int width, int64_t first,
                             const lw_matrix u[LW_GRADES], lw_error *err);

#endif
