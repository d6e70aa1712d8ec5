/// An engine's external types, extension functions and messages in one table.
///
/// The compiler checks scripts against it and a host links them to it. Its text form holds no callbacks, and lets
/// `ges compile --catalog` build an engine's scripts offline. See docs/catalog.md.
#ifndef GES_CATALOG_H
#define GES_CATALOG_H

#include "ges/external.h"

GES_BEGIN_DECLARATIONS

/// An immutable table of types and extensions. Threads may share it, and a host keeps it alive.
typedef struct ges_catalog ges_catalog;

/// What a declaration is about, by its first word.
typedef int32_t ges_declaration_kind;
enum {
    GES_DECLARATION_TYPE = 1,      ///< `type Unit`, which only gives a type its place.
    GES_DECLARATION_FIELD = 2,     ///< `field Unit.items: List of Item`.
    GES_DECLARATION_EXTENSION = 3, ///< `extension world.near(at: Point meter): List of Unit`.
    GES_DECLARATION_EVENT = 4,     ///< `event Hit(unit: Unit) with #fire, #ice`, which the engine sends.
    GES_DECLARATION_COMMAND = 5    ///< `command Say(text: Text)`, which the engine handles.
};

/// A parameter, result or tag of a declaration.
typedef struct ges_declared_part {
    uint32_t struct_size;
    uint32_t column;  ///< Of its name, or 0.
    const char *name; ///< A label, `_`, or a tag without its `#`. NULL for a result.
    const char *type; ///< As in ges_field, or NULL for any.
    ges_unit unit;
    uint32_t list_depth; ///< How often `List of` comes before the type.
    bool same_unit;      ///< Its unit is `same`: any, but one for all such parts of a call or a value.
} ges_declared_part;

/// One line about the engine, for the analysis and for tools. It changes nothing that a script does.
/// An engine sets `text`, and a catalog fills in the rest of its own copy.
typedef struct ges_declaration {
    uint32_t struct_size;
    ges_declaration_kind kind;
    const char *text;
    uint32_t line; ///< Where the text form has its name, counted from 1. Otherwise 0.
    uint32_t column;
    const char *name;      ///< `Unit`, `Unit.items`, `world.near` or `Hit`.
    const char *signature; ///< The name with any labels, as in `Hit(unit)`.
    const ges_declared_part *parameters;
    size_t parameter_count;
    const ges_declared_part *result; ///< An extension's, or a field's type. Otherwise NULL.
    const ges_declared_part *tags;
    size_t tag_count;
} ges_declaration;

/// What a catalog holds.
typedef struct ges_catalog_definition {
    uint32_t struct_size;
    const ges_type *const *types;
    size_t type_count;
    const ges_extension *extensions;
    size_t extension_count;
    /// The engine has extensions beyond these, so the compiler accepts calls to unlisted ones.
    bool open_extensions;
    /// Optional. An extension whose `signature` has types, as in `nav.turn(by: Number degree): Boolean`, needs none.
    const ges_declaration *declarations;
    size_t declaration_count;
} ges_catalog_definition;

/// Makes a catalog. Fails with GES_ERROR_NAME for a bad signature or declaration, GES_ERROR_DUPLICATE for a repeated
/// one or type, and GES_ERROR_ARGUMENT for the declaration of a type, field or extension that the tables lack.
GES_API ges_status ges_catalog_create(const ges_catalog_definition *definition, const ges_allocator *allocator,
                                      ges_catalog **catalog);
/// Adds a count to a catalog, for the caller to release. Accepts NULL.
GES_API ges_catalog *ges_catalog_keep(const ges_catalog *catalog);
/// Releases a catalog.
GES_API void ges_catalog_release(ges_catalog *catalog);
/// The catalog's content in its original order, with signatures in canonical form and their types among the
/// declarations. ges_catalog_create makes an equal catalog of it.
GES_API const ges_catalog_definition *ges_catalog_describe(const ges_catalog *catalog);
/// The type with a name, or NULL.
GES_API const ges_type *ges_catalog_find_type(const ges_catalog *catalog, const char *name);
/// The extension for a canonical signature such as `nav.turn(from,to)`, or else for its bare name, or NULL.
GES_API const ges_extension *ges_catalog_find_extension(const ges_catalog *catalog, const char *signature);

/// Writes the text form, in the lowest version that holds all of it.
GES_API ges_status ges_catalog_write(const ges_catalog *catalog, ges_write_fn write, void *user);
/// Reads the text form. `source_name` is optional, and names it in diagnostics.
GES_API ges_status ges_catalog_read(const char *text, size_t length, const char *source_name,
                                    const ges_allocator *allocator, ges_catalog **catalog, ges_diagnostic **error);

GES_END_DECLARATIONS

#endif
