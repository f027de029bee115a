/* Whether asking for the instruction set named by the argument picks its own build. ctest runs this
 * once for each set, so that its summary lists as skipped the sets that FOR_EACH_ISA left out. */
#include "check.h"
#include "simd/draws.h"

enum { SKIPPED = 77 };

int main(int count, char **arguments) {
    const lw_draw_loops *narrower = NULL;
    for (lw_isa isa = LW_ISA_PORTABLE; count == 2 && isa <= LW_ISA_AVX512; isa++) {
        if (!use_isa(isa)) return SKIPPED;
        if (lw_simd_draws() == narrower) return EXIT_FAILURE;
        if (strcmp(arguments[1], lw_isa_name(isa)) == 0) return EXIT_SUCCESS;
        narrower = lw_simd_draws();
    }
    return EXIT_FAILURE;
}
