/// The compiler, in the library ges-compiler. A game that ships `.gesb` files does not need it.
#ifndef GES_COMPILER_H
#define GES_COMPILER_H

#include "ges/catalog.h"
#include "ges/program.h"

GES_BEGIN_DECLARATIONS

/// The most bytes of source in one compilation. More gives GES_ERROR_LIMIT.
#define GES_MAX_SOURCE_BYTES (16 * 1024 * 1024)

/// The most words, literals and symbols in one compilation, far more than fit into a program. More is a syntax error.
#define GES_MAX_SOURCE_TOKENS 2000000
/// The most diagnostics that one compilation reports.
#define GES_MAX_COMPILE_DIAGNOSTICS 10000

/// One script.
typedef struct ges_source {
    uint32_t struct_size;
    const char *name; ///< Optional. It names the script in diagnostics and debug sections, and is never opened.
    ges_text text;    ///< UTF-8, with or without a byte order mark.
} ges_source;

/// The optional sections that the compiler writes. The flags combine.
enum {
    GES_DEBUG_NONE = 0,
    GES_DEBUG_SYMBOLS = 1,        ///< Names for registers in dumps.
    GES_DEBUG_SOURCE_MAP = 2,     ///< Lines and columns for run-time errors.
    GES_DEBUG_SOURCE_ARCHIVE = 4, ///< The source itself, for excerpts.
    GES_DEBUG_ALL = 7
};

/// How to compile.
typedef struct ges_compile_options {
    uint32_t struct_size;
    uint32_t debug_info;        ///< GES_DEBUG_ALL by default.
    uint64_t program_version;   ///< The application's own number; 0 for none.
    const ges_catalog *catalog; ///< Optional. The engine's types and extensions.
    const ges_allocator *allocator;
    /// Reports exactly what upstream's compilers do: the first source with a syntax error ends the compilation. By
    /// default every source is parsed and checked, and what only follows from a syntax error is left out.
    bool portable_diagnostics;
} ges_compile_options;

/// Fills `struct_size` bytes with the defaults. C and C++ call ges_default_compile_options instead.
GES_API void ges_compile_options_init(ges_compile_options *options, size_t struct_size);
/// The default options.
static inline ges_compile_options ges_default_compile_options(void) {
    ges_compile_options options;
    ges_compile_options_init(&options, sizeof options);
    return options;
}

/// Compiles any number of sources as one program. `options` is optional. The same input always gives the same bytes.
/// Errors in the source give GES_ERROR_COMPILE and their diagnostics, the syntax errors first.
GES_API ges_status ges_compile(const ges_source *sources, size_t count, const ges_compile_options *options,
                               ges_program **program, ges_diagnostic **errors);
/// Compiles one C string with the default options.
GES_API ges_status ges_compile_string(const char *name, const char *text, ges_program **program,
                                      ges_diagnostic **errors);

GES_END_DECLARATIONS

#endif
