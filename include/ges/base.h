/// Conventions of the whole API: statuses, text, memory and output.
///
/// Ownership. What the caller creates or keeps, the caller releases. What a callback is handed is borrowed until it
/// returns. What an accessor returns is borrowed from the object it was read from. No function takes over an argument:
/// the library copies or counts whatever it holds on to. Every release function accepts NULL.
///
/// Failure. A function that fails changes nothing, and leaves its outputs NULL, zero or Nothing. Where there is more to
/// say than a status, it takes an optional `ges_diagnostic **`.
///
/// Growth. A struct that the caller fills or receives starts with `struct_size`. Start it from its `ges_default_*`
/// function if it has one, and from GES_INIT otherwise. In an array, the first element's size is the stride. A struct
/// that the library fills gets the size that it filled, which is less if the library is older than the headers.
///
/// Callbacks get the `user` pointer stored beside them, and must return normally: no exception, no longjmp. An optional
/// `destroy` hook beside them runs once the library will not call them again; it does not run if registering fails.
///
/// Floating point. No result depends on the thread's rounding, flush-to-zero or trap mode. See docs/determinism.md.
#ifndef GES_BASE_H
#define GES_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Only a shared library exports the API. A static one stays private to the program or plug-in that links it.
#ifndef GES_API
#if defined(_WIN32) && defined(GES_BUILDING_SHARED)
#define GES_API __declspec(dllexport)
#elif defined(__GNUC__) && defined(GES_BUILDING_SHARED) && !defined(__wasm__)
#define GES_API __attribute__((visibility("default")))
#else
#define GES_API
#endif
#endif

#ifdef __cplusplus
#define GES_BEGIN_DECLARATIONS extern "C" {
#define GES_END_DECLARATIONS }
/// What GES_INIT expands to in C++. Its linkage lets the headers be included inside `extern "C"`.
extern "C++" template <typename T> inline T ges_initial_struct() {
    T value = T();
    value.struct_size = sizeof(T);
    return value;
}
/// Gives a struct of zeros and its `struct_size`, as in C.
#define GES_INIT(type) ges_initial_struct<type>()
#else
#define GES_BEGIN_DECLARATIONS
#define GES_END_DECLARATIONS
/// Initialises a struct to zeros and its `struct_size`: `ges_run_result result = GES_INIT(ges_run_result);`.
#define GES_INIT(type) \
    { .struct_size = sizeof(type) }
#endif

GES_BEGIN_DECLARATIONS

/// The version of the binary interface in these headers. It grows when a release adds to the interface.
#define GES_ABI_VERSION 1
/// The release of this library.
#define GES_VERSION "0.2.0"
/// The release of the language that it implements.
#define GES_LANGUAGE_VERSION "0.6.0"

/// The GES_ABI_VERSION of the linked library. A program works with its own version and every later one.
GES_API uint32_t ges_abi_version(void);
/// The GES_VERSION of the linked library.
GES_API const char *ges_version(void);

/// The outcome of a call: GES_OK or a GES_ERROR_* value.
typedef int32_t ges_status;
enum {
    GES_OK = 0,
    GES_ERROR_ARGUMENT = 1,  ///< A required pointer is NULL, a `struct_size` is short, or a number is out of range.
    GES_ERROR_MEMORY = 2,    ///< The allocator failed.
    GES_ERROR_STATE = 3,     ///< The call is not allowed now, for example pumping from a callback.
    GES_ERROR_ENCODING = 4,  ///< Text is not valid UTF-8.
    GES_ERROR_NAME = 5,      ///< A name, label, tag or signature breaks the language's grammar.
    GES_ERROR_DUPLICATE = 6, ///< A label, field, constructor or type appears twice, or two hosts share a hook.
    GES_ERROR_CAPACITY = 7,  ///< The destination is too small.
    GES_ERROR_LIMIT = 8,     ///< The input is past a documented limit.
    GES_ERROR_WRITE = 9,     ///< A writer callback returned false.
    GES_ERROR_COMPILE = 10,  ///< The source has errors.
    GES_ERROR_FORMAT = 11,   ///< A `.gesb` file, JSON text, catalog or save is malformed or does not fit.
    GES_ERROR_LINK = 12,     ///< The host cannot load the program.
    GES_ERROR_START = 13,    ///< A script's initialization failed.
    GES_ERROR_FAULT = 14     ///< A callback failed.
};

/// A short English description of a status, in static storage.
GES_API const char *ges_status_message(ges_status status);

/// Runs `work` in the floating-point mode that scripts compute in: rounding to nearest, with subnormals and without
/// traps. The thread then has its own mode again. For an extension whose bits must not depend on the engine's mode.
GES_API void ges_in_standard_mode(void (*work)(void *user), void *user);

/// Borrowed UTF-8, which may hold NUL. Text that the library returns also has a NUL after its end.
typedef struct ges_text {
    const char *data;
    size_t length;
} ges_text;

/// A view of a C string. NULL gives `{NULL, 0}`.
GES_API ges_text ges_text_from(const char *string);

/// Where memory comes from. It is copied, but `user` must stay valid until the last object made with it is released.
/// Wherever the API takes an allocator, NULL means malloc and free.
typedef struct ges_allocator {
    uint32_t struct_size;
    void *user;
    /// Returns `size` bytes (never zero) aligned to at least 8, or NULL.
    void *(*allocate)(void *user, size_t size);
    /// Frees a block, given the size it was allocated with.
    void (*deallocate)(void *user, void *block, size_t size);
} ges_allocator;

/// Takes the next piece of some output. Returning false stops the output with GES_ERROR_WRITE.
typedef bool (*ges_write_fn)(void *user, const void *bytes, size_t length);

/// Ends the life of a callback's `user` pointer.
typedef void (*ges_destroy_fn)(void *user);

/// Growing output in memory. Pass ges_buffer_write and the buffer's address wherever a writer is wanted.
typedef struct ges_buffer {
    uint32_t struct_size;
    bool failed;                    ///< An allocation failed; this and later writes were dropped.
    const ges_allocator *allocator; ///< Borrowed for the buffer's life. Optional.
    char *data;                     ///< NUL-terminated; NULL before the first write.
    size_t length;                  ///< Set it to zero to reuse the memory.
    size_t capacity;
} ges_buffer;

/// Appends to the ges_buffer that `buffer` points to. Returns false once it has failed.
GES_API bool ges_buffer_write(void *buffer, const void *bytes, size_t length);
/// Frees a buffer's memory and leaves it empty and reusable.
GES_API void ges_buffer_release(ges_buffer *buffer);

GES_END_DECLARATIONS

#endif
