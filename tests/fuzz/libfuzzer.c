// libFuzzer's entry points, for the target that FUZZ_TARGET names.
#include "fuzz.h"

// NOLINTBEGIN(readability-identifier-naming)
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FUZZ_TARGET(data, size);
    return 0;
}

#ifdef FUZZ_MUTATES_PROGRAMS
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_program(data, size, capacity, seed, LLVMFuzzerMutate);
}
#endif
// NOLINTEND(readability-identifier-naming)
