/* The options of a kernel, for the jobs that take one. */
#ifndef LW_KERNEL_SETTINGS_H
#define LW_KERNEL_SETTINGS_H

#include "base/settings.h"
#include "kernel/sample.h"

typedef enum { LW_PRECISION_AUTO, LW_PRECISION_DOUBLE } lw_precision;

/* The rows of a table that `analyze` and `compare` share, for a struct with these members. */
/* clang-format off */
#define LW_KERNEL_SETTINGS(type)                                                                   \
    {"kernel", LW_SET_CHOICE, offsetof(type, kernel), LW_KERNEL_WORDS, "gaussian",                 \
     "with precomputed, each layer is a kernel matrix"},                                           \
    {"precision", LW_SET_CHOICE, offsetof(type, precision), "auto|double", "auto",                 \
     "auto takes float32 wherever that is enough"},                                                \
    {"standardize", LW_SET_SWITCH, offsetof(type, standardize), NULL, NULL,                        \
     "give every feature the same variance"},                                                      \
    {"center-kernel", LW_SET_SWITCH, offsetof(type, center_kernel), NULL, NULL,                    \
     "centre the kernel matrix, as strict kernel PCA does"}
/* clang-format on */

#endif
