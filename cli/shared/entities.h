/// Stand-ins for a catalog's external types, and the `:standIn.*` functions that make and change their values.
///
/// A type with constructors is plain data, which stores its fields. Any other is a kind of entity: its values are
/// handles.
#ifndef GES_CLI_ENTITIES_H
#define GES_CLI_ENTITIES_H

#include "ges/catalog.h"

#define GES_CLI_ENTITY_FUNCTIONS 3

typedef struct ges_cli_entities {
    const ges_catalog *catalog; ///< Has the types, by the time a script runs.
    /// Lets a stand-in answer for a constructor. Without one it gives GES_OK, and leaves the result alone.
    ges_status (*construct)(void *user, ges_call *call, const char *constructor_id, const ges_value *arguments,
                            size_t count);
    void *user;
    struct ges_cli_entity *items; ///< By their payload.
    size_t count;
} ges_cli_entities;

/// Makes the stand-in for a type that is only described.
ges_status ges_cli_entity_type(ges_cli_entities *entities, const ges_type *described, ges_type **type);
/// Fills in the `:standIn.*` functions. For a compiler, `entities` may be NULL.
void ges_cli_entity_functions(ges_cli_entities *entities, ges_extension functions[GES_CLI_ENTITY_FUNCTIONS]);
/// Frees the entities. Their types must still be alive.
void ges_cli_entities_release(ges_cli_entities *entities);

#endif
