/// The engine's own types and functions, as scripts see them.
#ifndef GES_EXTERNAL_H
#define GES_EXTERNAL_H

#include "ges/call.h"

GES_BEGIN_DECLARATIONS

/// A field or constructor parameter. Values are converted to its type on their way in and out.
typedef struct ges_field {
    uint32_t struct_size;
    const char *name;
    const char *type; ///< A built-in type (`Number`, `Text`, `Vector`, ...) or a record or external type, without `:`.
    ges_unit unit;    ///< For `Number`, `Vector` and `Point`. Without one, a value keeps its own.
} ges_field;

/// One way for a script to write `:Type(...)`.
typedef struct ges_constructor {
    uint32_t struct_size;
    const ges_field *parameters; ///< Each has the name of a field.
    size_t parameter_count;
    /// Gets the arguments in the order of `parameters`, and returns a value of its type or Nothing.
    /// NULL if the type is only described, for the compiler.
    ges_function_fn construct;
} ges_constructor;

/// Describes an external type. A value of it is the type and 64 bits: an entity id with its generation, or a pointer.
typedef struct ges_type_definition {
    uint32_t struct_size;
    const char *name;
    const ges_field *fields;
    size_t field_count;
    const ges_constructor *constructors;
    size_t constructor_count;
    void *user; ///< For the callbacks here and in `constructors`.
    /// Answers with `fields[field]` of a value. It must give the same answer throughout one handler.
    ges_status (*get_field)(void *user, ges_call *call, uint64_t payload, size_t field);
    /// Optional. Runs when the last copy of a value is gone, so that a payload can own memory. Values of a type without
    /// it take no memory at all.
    void (*release_payload)(void *user, uint64_t payload);
    ges_destroy_fn destroy;
} ges_type_definition;

/// A checked, immutable copy of a definition. Threads may share it.
typedef struct ges_type ges_type;

/// Makes a type. Fails with GES_ERROR_NAME or GES_ERROR_DUPLICATE, or with GES_ERROR_ARGUMENT for a parameter that is
/// not a field.
GES_API ges_status ges_type_create(const ges_type_definition *definition, const ges_allocator *allocator,
                                   ges_type **type);
/// Releases a type. Catalogs and hosts hold their own count on it, but values without `release_payload` do not: keep
/// the type, or a catalog with it, until they are gone.
GES_API void ges_type_release(ges_type *type);
/// The type's normalized definition.
GES_API const ges_type_definition *ges_type_describe(const ges_type *type);
/// The signature of the constructor at an index from 0, such as `Aim(bearing,range)`, or NULL past the end.
GES_API const char *ges_type_constructor_id(const ges_type *type, size_t index);

/// A value of a type without `release_payload`. It takes no memory. Any other type gives Nothing.
GES_API ges_value ges_external(const ges_type *type, uint64_t payload);
/// A value of any external type. Once this succeeds, the type's `release_payload` runs exactly once for it.
GES_API ges_status ges_make_external(ges_heap *heap, const ges_type *type, uint64_t payload, ges_value *value);
/// A value that stores its fields, for a type with neither `get_field` nor `release_payload`. `items` are the fields in
/// order, then any that only ges_value_item reads; there is at least one. Such values are equal if their items are,
/// count against the byte limit, and are saved without a codec. Keep the type until they are gone.
GES_API ges_status ges_make_stored_external(ges_heap *heap, const ges_type *type, const ges_value *items, size_t count,
                                            ges_value *value);
/// Sets a call's result to an external value, as ges_make_external would make it.
GES_API ges_status ges_call_return_external(ges_call *call, const ges_type *type, uint64_t payload);
/// The type that a running constructor or getter belongs to. NULL for an extension function.
GES_API const ges_type *ges_call_type(ges_call *call);
/// The type of an external value, or NULL.
GES_API const ges_type *ges_value_type(ges_value value);
/// The payload of an external value, or 0.
GES_API uint64_t ges_value_payload(ges_value value);
/// Reads one field of an external value, by its index in the type, as a script does. Release the result.
/// Fails with GES_ERROR_FAULT if the getter does.
GES_API ges_status ges_value_field(ges_heap *heap, ges_value value, size_t field, ges_value *result,
                                   ges_diagnostic **error);

/// A function that scripts call as `:nav.turn(from: a, to: b)`.
typedef struct ges_extension {
    uint32_t struct_size;
    const char *signature; ///< `nav.turn(from, to)`, with `_` for no label. A bare `nav.turn` takes any arguments.
    ges_function_fn call;  ///< NULL if the function is only described, for the compiler.
    void *user;
    ges_destroy_fn destroy;
} ges_extension;

/// An extension function or external constructor that a program imports.
typedef struct ges_import {
    uint32_t struct_size;
    const char *name;     ///< `nav`, or the type's name.
    const char *function; ///< `turn`, or NULL for a constructor.
    const char *const *labels;
    size_t label_count;
    const char *id; ///< `nav.turn(from,to)` or `Aim(bearing,range)`.
} ges_import;

/// Resolves imports by callback while a program loads, for engines whose tables are not known in advance.
/// A ges_catalog is the simpler form.
typedef struct ges_registry {
    uint32_t struct_size;
    void *user;
    /// Optional. Fills in `call`, `user` and `destroy` and returns true, or returns false if there is no such function.
    /// `destroy` runs when the loaded program is gone, or when loading fails.
    bool (*find_extension)(void *user, const ges_import *import, ges_extension *extension);
    /// Optional. Returns the type and sets the index of its constructor, or returns NULL.
    const ges_type *(*find_constructor)(void *user, const ges_import *import, size_t *constructor);
    ges_destroy_fn destroy;
} ges_registry;

GES_END_DECLARATIONS

#endif
