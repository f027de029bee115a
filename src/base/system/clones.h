/* LW_CLONED builds a function a second time for AVX2, chosen when the library loads. It suits plain
 * loops outside src/simd that pass over a whole layer; without FMA, both builds round alike. */
#ifndef LW_BASE_SYSTEM_CLONES_H
#define LW_BASE_SYSTEM_CLONES_H

#include <stdint.h> /* defines __GLIBC__ */

#if defined(__x86_64__) && defined(__GLIBC__)
#define LW_CLONED __attribute__((target_clones("avx2", "default")))
#else
#define LW_CLONED
#endif

#endif
