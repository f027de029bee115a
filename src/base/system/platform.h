/* What the system allows this process. Every call and file that only Linux has is in platform.c;
 * elsewhere these answer from POSIX alone. A limit that is absent or unknown is INFINITY.
 *
 * `root` is the folder that holds proc/ and sys/: "" for this machine. */
#ifndef LW_BASE_SYSTEM_PLATFORM_H
#define LW_BASE_SYSTEM_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>

/* Bytes that may still be filled, by the machine, each enclosing cgroup and Slurm's allocation. */
double lw_platform_memory(const char *root);

/* Bytes that may still be mapped, filled or not, by `ulimit -v`, `ulimit -d` and a kernel that
 * does not overcommit. */
double lw_platform_address_space(const char *root);

/* Cores' worth of time, by each enclosing cgroup and Slurm's allocation. Affinity is OpenMP's. */
double lw_platform_cpu_quota(const char *root);

void lw_platform_prefer_huge_pages(void *block, size_t bytes);

/* Writes the path of this program's file. False, and "", if it is unknown or does not fit. */
bool lw_platform_program(char *path, size_t size);

#endif
