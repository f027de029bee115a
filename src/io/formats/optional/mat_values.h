/* What the reader of MAT files shares with the walk through one variable. */
#ifndef LW_IO_FORMATS_OPTIONAL_MAT_VALUES_H
#define LW_IO_FORMATS_OPTIONAL_MAT_VALUES_H

#include <matio.h>

#include "io/formats/optional/library.h"

/* clang-format off */
#define LW_MATIO_CALLS(X) \
    X(Mat_Open) X(Mat_Close) X(Mat_GetDir) X(Mat_VarReadNextInfo) X(Mat_VarReadInfo) \
    X(Mat_VarRead) X(Mat_VarReadDataAll) X(Mat_VarFree) X(Mat_VarGetNumberOfFields) \
    X(Mat_VarGetStructFieldnames)
/* clang-format on */

typedef struct {
    LW_MATIO_CALLS(LW_CALL_MEMBER)
    const lw_array *bytes;
    mat_t *file;
    lw_hdf5_guard guard;
    lw_contents *contents;
    int64_t visited;
} lw_mat_reader;

#define LW_MAT_OBJECT                                                                              \
    "is a string, categorical, table or other object; save cellstr(x), double(x) or "              \
    "table2array(x)"

bool lw_mat_is_object(const matvar_t *variable);

/* The number of elements, or -1 if it overflows. */
int64_t lw_mat_count(const matvar_t *variable);

/* Whether it is a full array of real numbers, and the description of one that is. */
bool lw_mat_is_numeric(const matvar_t *variable);
lw_status lw_mat_describe(const matvar_t *variable, lw_array **array, lw_error *err);

/* The bytes that the variable will take once it is read, from its headers. */
double lw_mat_size(const lw_mat_reader *reader, matvar_t *variable, int depth);

/* Adds the arrays of a variable whose data has been read, and takes that data. */
lw_status lw_mat_walk(lw_mat_reader *reader, matvar_t *variable, const char *name, int depth,
                      lw_error *err);

lw_status lw_mat_fail_damaged(const lw_mat_reader *reader, const char *name, lw_error *err);

#endif
