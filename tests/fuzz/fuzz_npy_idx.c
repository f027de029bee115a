/* The two formats of one array. Their first bytes tell them apart. */
#include "tests/fuzz/support/arrays.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_format(&lw_format_idx, data, size);
    fuzz_format(&lw_format_foreign, data, size);
    return fuzz_format(&lw_format_npy, data, size);
}
