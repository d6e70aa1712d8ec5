#include "extism.h"

#include "console.h"

#include <string.h>

#define KERNEL(name) WASM_IMPORT("extism:host/env", name)

KERNEL("input_length") uint64_t kernel_input_length(void);
KERNEL("input_load_u8") uint32_t kernel_input_load_u8(uint64_t offset);
KERNEL("output_set") void kernel_output_set(extism_block block, uint64_t size);
KERNEL("alloc") extism_block kernel_alloc(uint64_t size);
KERNEL("free") void kernel_free(extism_block block);
KERNEL("length") uint64_t kernel_length(extism_block block);
KERNEL("load_u8") uint32_t kernel_load_u8(uint64_t offset);
KERNEL("store_u8") void kernel_store_u8(uint64_t offset, uint32_t byte);
KERNEL("store_u64") void kernel_store_u64(uint64_t offset, uint64_t word);

uint64_t extism_input_length(void) {
    return kernel_input_length();
}

uint8_t extism_input_byte(uint64_t offset) {
    return (uint8_t)kernel_input_load_u8(offset);
}

void extism_output(const void *bytes, size_t size) {
    kernel_output_set(extism_copy_out(bytes, size), size);
}

extism_block extism_copy_out(const void *bytes, size_t size) {
    const uint8_t *source = bytes;
    extism_block block = kernel_alloc(size);
    if (block == 0) {
        return 0;
    }
    size_t done = 0;
    for (uint64_t word; size - done >= sizeof word; done += sizeof word) {
        memcpy(&word, source + done, sizeof word);
        kernel_store_u64(block + done, word);
    }
    for (; done < size; done++) {
        kernel_store_u8(block + done, source[done]);
    }
    return block;
}

size_t extism_copy_in(extism_block block, void *destination, size_t capacity) {
    uint64_t length = block != 0 ? kernel_length(block) : 0;
    size_t count = length < capacity ? (size_t)length : capacity;
    for (size_t index = 0; index < count; index++) {
        ((uint8_t *)destination)[index] = (uint8_t)kernel_load_u8(block + index);
    }
    return count;
}

void extism_free(extism_block block) {
    if (block != 0) {
        kernel_free(block);
    }
}
