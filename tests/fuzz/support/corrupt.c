/* Stands in for libFuzzer in the tests: gives a target each named file, every truncation of it, and
 * seeded corruptions. The target aborts, or a sanitizer does, if anything is wrong. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { LARGEST_SEED = 8192, CORRUPTIONS = 1500, MOST_CHANGES = 4 };

/* In a block of its own, so that a sanitizer sees a read past the end. */
static void try_input(const uint8_t *data, size_t size) {
    uint8_t *copy = malloc(size ? size : 1);
    if (!copy) abort();
    LLVMFuzzerTestOneInput(memcpy(copy, data, size), size);
    free(copy);
}

static size_t change(uint8_t *data, size_t size, unsigned short state[3]) {
    static const char telling[] = "\0\xff\x7f\x80\"',;\t\r\n -.e019";
    size_t at = nrand48(state) % size, other = nrand48(state) % size;
    switch (nrand48(state) % 5) {
    case 0: data[at] ^= 1 << nrand48(state) % 8; return size;
    case 1: data[at] = telling[nrand48(state) % (sizeof telling - 1)]; return size;
    case 2: memmove(data + at, data + other, (size - (at > other ? at : other)) % 16); return size;
    case 3: memmove(data + at + 1, data + at, size - at); return size + 1;
    default: memmove(data + at, data + at + 1, size - at - 1); return size > 1 ? size - 1 : size;
    }
}

int main(int count, char **paths) {
    if (count < 2) return fputs("no seed files were named\n", stderr), EXIT_FAILURE;
    for (int i = 1; i < count; i++) {
        uint8_t seed[LARGEST_SEED], changed[LARGEST_SEED + MOST_CHANGES];
        FILE *file = fopen(paths[i], "rb");
        if (!file) return perror(paths[i]), EXIT_FAILURE;
        size_t size = fread(seed, 1, sizeof seed, file);
        fclose(file);
        for (size_t kept = 0; kept <= size; kept++) try_input(seed, kept);
        unsigned short state[3] = {1, 2, 3};
        for (int round = 0; size > 0 && round < CORRUPTIONS; round++) {
            size_t length = size;
            memcpy(changed, seed, size);
            for (int j = 0; j <= round % MOST_CHANGES; j++) length = change(changed, length, state);
            try_input(changed, length);
        }
    }
    return EXIT_SUCCESS;
}
