/// Lasting state for scripts: `:state.get`, `:state.set`, `:state.add`, `:state.remove` and `:state.keys`.
///
/// This is the library `ges-state`, which needs the runtime. The map itself is the host's, and host_state.h has the
/// engine's side of it. See docs/state.md.
#ifndef GES_STATE_H
#define GES_STATE_H

#include "ges/host_state.h"

GES_BEGIN_DECLARATIONS

/// Makes a catalog with the `:state.*` functions and all of `own`, which is optional and which it keeps alive. Where
/// `own` has one of those functions, its declared types stay, and so does its callback if it has one.
GES_API ges_status ges_state_catalog(const ges_catalog *own, const ges_allocator *allocator, ges_catalog **catalog);

// The errors of a script's call.
#define GES_CODE_STATE_INVALID_KEY "state.invalidKey"
#define GES_CODE_STATE_READ_ONLY "state.readOnly"
#define GES_CODE_STATE_CANNOT_ADD "state.cannotAdd"

GES_END_DECLARATIONS

#endif
