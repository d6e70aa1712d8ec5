/// The extensions and external types that the protocol gives every host.
#ifndef GES_ADAPTER_ENVIRONMENT_H
#define GES_ADAPTER_ENVIRONMENT_H

#include "case.h"

typedef struct ges_environment {
    ges_catalog *catalog;    ///< The external types. Extensions link by registry, as some take any label or arity.
    ges_type *mismatch;      ///< A type whose constructor fits no call.
    ges_registry extensions; ///< Resolves no constructor.
    ges_registry mismatched; ///< Resolves every constructor to that of `mismatch`.
    ges_external_codec codec;
} ges_environment;

/// Builds the environment of protocol 0.4 or the later one in place. It needs closing even after a failure.
ges_status ges_environment_open(ges_environment *environment, bool later);
void ges_environment_close(ges_environment *environment);

#endif
