// The fuzz targets and what they share. A target takes any bytes, and fails a cmocka assertion on a broken promise.
#ifndef GES_TESTS_FUZZ_H
#define GES_TESTS_FUZZ_H

#include "base/attributes.h"
#include "base/generator.h"
#include "ges/compiler.h"
#include "ges/ges.h"
#include "support/check.h"

typedef void (*fuzz_target)(const uint8_t *data, size_t size);

/// Compiles sources, which form feeds separate, and exercises the program.
void fuzz_compiler(const uint8_t *data, size_t size);
/// Checks that the syntax tree keeps the bytes, and that formatting keeps the meaning and the comments.
void fuzz_format(const uint8_t *data, size_t size);
/// Reads a `.gesb` file and exercises the program.
void fuzz_reader(const uint8_t *data, size_t size);
/// Parses a literal, through the API and in a script with records. Also reads the text as a catalog.
void fuzz_parse(const uint8_t *data, size_t size);
void fuzz_json(const uint8_t *data, size_t size);
/// Restores a save, after repairing its size and checksum, and runs the host.
void fuzz_save(const uint8_t *data, size_t size);
/// Reads a document, and writes and reads it again.
void fuzz_document(const uint8_t *data, size_t size);
/// Cuts a stream into the messages of an editor protocol, whole and in pieces, and writes and reads each again.
void fuzz_protocol(const uint8_t *data, size_t size);

/// Writes a program, reads it back and dumps it. Then calls every handler on the fast path and on the plain stepper,
/// which must agree. The seed chooses the limits, budgets and arguments.
void exercise_program(const ges_program *program, uint64_t seed);

/// libFuzzer's own mutation of bytes. Returns the new size.
typedef size_t (*mutate_bytes_fn)(uint8_t *data, size_t size, size_t capacity);
/// Changes a `.gesb` file, mostly into another valid one, and returns its new size. `mutate_bytes` is optional.
size_t mutate_program(uint8_t *data, size_t size, size_t capacity, uint64_t seed, mutate_bytes_fn mutate_bytes);

typedef void (*take_seed_fn)(void *user, const char *target, const void *data, size_t size);
/// Gives the seeds that need no script.
void make_seeds(take_seed_fn take, void *user);
/// Gives the seeds that come from one script.
void make_seeds_from(ges_text script, take_seed_fn take, void *user);
void make_document_seeds(take_seed_fn take, void *user);
void make_protocol_seeds(take_seed_fn take, void *user);
void make_save_seeds(take_seed_fn take, void *user);
/// Appends a small file whose handler and functions have spare registers, for the mutator to fill with code.
void write_blank_program(ges_buffer *file);

// The engine that scripts run in.

/// The types `:Aim(range, bearing)`, which takes no memory, and `:Crate(range)`, which owns its payload, beside the
/// geometry library.
const ges_catalog *engine_catalog(void);
/// A configuration with small limits, in which every extension exists. Each gives its first argument, and fails on 3.
ges_host_config engine_config(ges_limits *limits);
/// Compiles a script that must be valid, without debug sections.
ges_program *engine_program(const char *script);
const ges_external_codec *engine_codec(void);
/// The number of `:Crate` values alive.
size_t engine_crates(void);
/// Borrowed values of every kind. The first ENGINE_INTEGERS are plain integers, and the first ENGINE_NUMBERS plain
/// numbers.
const ges_value *engine_values(size_t *count);
enum {
    ENGINE_INTEGERS = 6,
    ENGINE_NUMBERS = 15
};
/// Lays a diagnostic out in each style, and releases it.
void finish_diagnostic(ges_diagnostic *diagnostic);
/// A writer that drops everything.
bool write_and_forget(void *user, const void *bytes, size_t length);

static inline size_t pick(ges_generator *random, size_t count) {
    return count != 0 ? (size_t)(ges_generator_next(random) % count) : 0;
}

#endif
