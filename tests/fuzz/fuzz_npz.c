#include "tests/fuzz/support/arrays.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_format(&lw_format_npz, data, size);
}
