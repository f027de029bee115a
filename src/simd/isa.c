#include "simd/isa.h"

#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

const char *lw_isa_name(lw_isa isa) {
    return isa == LW_ISA_AVX512 ? "avx512" : isa == LW_ISA_AVX2 ? "avx2" : "portable";
}

lw_isa lw_isa_best(void) {
    lw_isa best = LW_ISA_PORTABLE;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) best = LW_ISA_AVX2;
    if (best == LW_ISA_AVX2 && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        best = LW_ISA_AVX512;
#endif
    const char *ceiling = getenv("LAYERWISE_ISA");
    for (lw_isa isa = LW_ISA_PORTABLE; ceiling && isa < best; isa++)
        if (strcmp(ceiling, lw_isa_name(isa)) == 0) return isa;
    return best;
}

uint64_t lw_subnormals_flush(void) {
    uint64_t before = 0;
#if defined(__x86_64__)
    before = _mm_getcsr();
    _mm_setcsr((unsigned)before | 0x8040); /* flush to zero, and denormals are zero */
#endif
    return before; /* Arm's vector units take subnormals at full speed */
}

void lw_subnormals_restore(uint64_t before) {
#if defined(__x86_64__)
    _mm_setcsr((unsigned)before);
#else
    (void)before;
#endif
}
