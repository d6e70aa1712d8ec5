// As much of the Extism kernel as the shellcade guest needs. The kernel has a memory of its own, cut into blocks.
#ifndef CONSOLE_EXTISM_H
#define CONSOLE_EXTISM_H

#include <stddef.h>
#include <stdint.h>

/// An offset in the kernel's memory. Zero is no block.
typedef uint64_t extism_block;

/// The length of the running call's input.
uint64_t extism_input_length(void);
/// A byte within that length.
uint8_t extism_input_byte(uint64_t offset);
/// Sets the running call's output.
void extism_output(const void *bytes, size_t size);

/// Copies bytes into a new block, which the caller frees.
extism_block extism_copy_out(const void *bytes, size_t size);
/// Copies the start of a block, and returns how many bytes that was.
size_t extism_copy_in(extism_block block, void *destination, size_t capacity);
/// Accepts zero.
void extism_free(extism_block block);

#endif
