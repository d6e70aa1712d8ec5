/// An engine's external types and extension functions in one table.
///
/// The compiler checks scripts against it and a host links them to it. Its text form holds no callbacks, and lets
/// `ges compile --catalog` build an engine's scripts offline. See docs/catalog.md.
#ifndef GES_CATALOG_H
#define GES_CATALOG_H

#include "ges/external.h"

GES_BEGIN_DECLARATIONS

/// An immutable table of types and extensions. Threads may share it, and a host keeps it alive.
typedef struct ges_catalog ges_catalog;

/// What a catalog holds.
typedef struct ges_catalog_definition {
    uint32_t struct_size;
    const ges_type *const *types;
    size_t type_count;
    const ges_extension *extensions;
    size_t extension_count;
    /// The engine has extensions beyond these, so the compiler accepts calls to unlisted ones.
    bool open_extensions;
} ges_catalog_definition;

/// Makes a catalog. Fails with GES_ERROR_NAME for a bad signature and GES_ERROR_DUPLICATE for a repeated one or type.
GES_API ges_status ges_catalog_create(const ges_catalog_definition *definition, const ges_allocator *allocator,
                                      ges_catalog **catalog);
/// Releases a catalog.
GES_API void ges_catalog_release(ges_catalog *catalog);
/// The catalog's content in its original order, with signatures in canonical form.
GES_API const ges_catalog_definition *ges_catalog_describe(const ges_catalog *catalog);
/// The type with a name, or NULL.
GES_API const ges_type *ges_catalog_find_type(const ges_catalog *catalog, const char *name);
/// The extension for a canonical signature such as `nav.turn(from,to)`, or else for its bare name, or NULL.
GES_API const ges_extension *ges_catalog_find_extension(const ges_catalog *catalog, const char *signature);

/// Writes the text form.
GES_API ges_status ges_catalog_write(const ges_catalog *catalog, ges_write_fn write, void *user);
/// Reads the text form. `source_name` is optional, and names it in diagnostics.
GES_API ges_status ges_catalog_read(const char *text, size_t length, const char *source_name,
                                    const ges_allocator *allocator, ges_catalog **catalog, ges_diagnostic **error);

GES_END_DECLARATIONS

#endif
