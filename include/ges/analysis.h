/// Warnings, inferred types and an index of names, in the library ges-compiler. See docs/testing.md.
#ifndef GES_ANALYSIS_H
#define GES_ANALYSIS_H

#include "ges/compiler.h"

GES_BEGIN_DECLARATIONS

/// What ges_analyze found. It never changes, refers to none of its inputs, and threads may share it.
typedef struct ges_analysis ges_analysis;

/// How to analyse. All zeros after `struct_size` are the defaults.
typedef struct ges_analysis_options {
    uint32_t struct_size;
    bool deny_warnings;                 ///< Report them as errors, and then give no program.
    bool index_names;                   ///< List the names for ges_analysis_occurrence.
    const ges_compile_options *compile; ///< Optional. It has the catalog and the allocator.
    /// Optional. The sources of the game's other programs, in any order. Only their messages and tags are read.
    const ges_source *others;
    size_t other_count;
} ges_analysis_options;

/// Compiles like ges_compile, and looks for mistakes that are no errors. `options` is optional.
/// Sources with errors give GES_OK too, and are analysed as far as they are sound.
GES_API ges_status ges_analyze(const ges_source *sources, size_t count, const ges_analysis_options *options,
                               ges_analysis **analysis);
/// Releases an analysis, and all that was borrowed from it.
GES_API void ges_analysis_release(ges_analysis *analysis);
/// The errors and then the warnings, or NULL.
GES_API const ges_diagnostic *ges_analysis_diagnostics(const ges_analysis *analysis);
/// The program that ges_compile gives, or NULL after an error. ges_program_keep makes it the caller's.
GES_API const ges_program *ges_analysis_program(const ges_analysis *analysis);

/// The values that an expression can have. It can always be Nothing too.
typedef struct ges_inferred_type {
    uint32_t struct_size;
    uint32_t kinds;                       ///< Has the bit `1 << kind` for each ges_kind.
    uint32_t units;                       ///< Has the bit `1 << unit` for each ges_unit of a number, vector or point.
    const char *text;                     ///< For people: `Number meter`, `List of Creep`, `#idle or #busy`, `any`.
    const char *name;                     ///< Of the record or external type, if it is always the same.
    const struct ges_inferred_type *item; ///< Of a list. Otherwise NULL.
    /// What `.name` can read, by name.
    const char *const *field_names;
    const struct ges_inferred_type *const *field_types;
    size_t field_count;
    bool has_other_fields;
} ges_inferred_type;

/// What a name stands for.
typedef int32_t ges_name_kind;
enum {
    GES_NAME_VARIABLE = 1,
    GES_NAME_PARAMETER = 2,
    GES_NAME_CONSTANT = 3,
    GES_NAME_FUNCTION = 4,
    GES_NAME_PREDICATE = 5,
    GES_NAME_TYPE = 6,  ///< A record or an external type.
    GES_NAME_FIELD = 7, ///< Of a type, or a key of a map. The keys of one name in all maps are one symbol.
    GES_NAME_MESSAGE = 8,
    GES_NAME_LABEL = 9, ///< A parameter with a label has both, at one place.
    GES_NAME_TAG = 10,
    GES_NAME_EXTENSION = 11
};

/// The index of no occurrence.
#define GES_NO_OCCURRENCE SIZE_MAX

/// One place where a name is written. It covers the name alone, without a `$`, `#`, `:` or backticks.
typedef struct ges_occurrence {
    uint32_t struct_size;
    ges_name_kind kind;
    const char *name;
    int32_t source_id; ///< The source's position, or -1 in the catalog.
    uint32_t line;     ///< From 1. In a catalog that was not read from text, 0.
    uint32_t column;   ///< From 1, in Unicode scalars.
    uint32_t offset;   ///< In bytes, after any byte order mark. In the catalog, 0.
    /// It declares the name. A message has one for each handler, event and command, and a key one for each map.
    bool is_definition;
    size_t symbol;     ///< The index of the first occurrence of the same thing. A message's are all of its name.
    size_t definition; ///< The catalog's, or else the first, or GES_NO_OCCURRENCE.
    size_t next;       ///< The next occurrence of the same thing, or GES_NO_OCCURRENCE.
    /// With its labels, as in `Hit(target,_)`: that of a function, message or extension, or the one that a label is in.
    const char *signature;
    const ges_inferred_type *type;  ///< Of the value there, or of a function's result. NULL if the name has none.
    const ges_inferred_type *owner; ///< For a field that is read, the type that it is read from. Otherwise NULL.
    uint32_t scope_end; ///< For the definition of a variable or parameter, the offset where it goes out of scope.
} ges_occurrence;

/// Reads an occurrence by its index from 0, or gives GES_ERROR_ARGUMENT past the end. Those of the sources come first,
/// in the order of their places, and then those of the catalog. There are none without `index_names`.
GES_API ges_status ges_analysis_occurrence(const ges_analysis *analysis, size_t index, ges_occurrence *occurrence);

GES_END_DECLARATIONS

#endif
